#include "analysis/induction.h"

namespace hone {

std::optional<Induction> match_induction(const Module& module, const Dominance& dominance, Value phi) {
  const Block* const header = module.block(phi);
  Value start{};
  Value next{};
  const std::span<const Value> operands = module.operands(phi);
  for (size_t i = 0; i < operands.size(); ++i) {
    Value& role = dominance.dominates(header, header->predecessor(i)) ? next : start;
    if (role && role != operands[i]) return std::nullopt;
    role = operands[i];
  }
  const Inst& inst = module[next];
  if (!start || inst.type != module.type(phi) || module.type(start) != inst.type) return std::nullopt;

  bool commutes = false;
  switch (inst.op) {
    case Op::IAdd:
    case Op::IMul:
    case Op::FAdd:
    case Op::FMul: commutes = true; break;
    case Op::ISub:
    case Op::FSub:
    case Op::UDiv:
    case Op::SDiv:
    case Op::FDiv:
    case Op::ShiftLeftLogical:
    case Op::ShiftRightLogical:
    case Op::ShiftRightArithmetic: break;
    default: return std::nullopt;
  }
  const std::span<const Value> terms = module.operands(inst);
  const Value step = terms[0] == phi ? terms[1] : commutes && terms[1] == phi ? terms[0] : Value{};
  if (!step || !is_made_before(module, dominance, step, header)) return std::nullopt;
  return Induction{phi, start, next, step, inst.op};
}

}  // namespace hone
