#include "passes/values/value_table.h"

#include "ir/decorations.h"
#include "ir/effects.h"

namespace hone {

namespace {

// A table, since a switch would be a tree of branches that no predictor learns.
constexpr auto commutativity = [] {
  using enum Op;
  std::array<bool, op_count> table{};
  for (const Op op : {IAdd,      IMul,         FAdd,        FMul,          Dot,          BitwiseAnd,
                      BitwiseOr, BitwiseXor,   LogicalAnd,  LogicalOr,     LogicalEqual, LogicalNotEqual,
                      GlslSMin,  GlslSMax,     GlslUMin,    GlslUMax,      IEqual,       INotEqual,
                      FOrdEqual, FOrdNotEqual, FUnordEqual, FUnordNotEqual}) {
    table[static_cast<unsigned>(op)] = true;
  }
  return table;
}();

}  // namespace

bool is_commutative(Op op) { return commutativity[static_cast<unsigned>(op)]; }

ValueTable::ValueTable(Function& function, const Dominance& dominance, const Constructs& constructs)
    : function_(function),
      module_(function.module()),
      dominance_(dominance),
      constructs_(constructs),
      table_(function.arena(), function.size()) {}

bool ValueTable::can_number(const Inst& inst) const {
  const Effect kind = effect(inst.op);
  if (kind == Effect::Pure || kind == Effect::Derivative || inst.op == Op::Phi) return true;
  if (inst.op == Op::FunctionCall)
    return effect(module_, inst) == Effect::Pure || effect(module_, inst) == Effect::Derivative;
  if (inst.op != Op::Load || inst.has(Flag::Volatile)) return false;
  // Such a load expects memory to be written from outside this shader.
  if (!inst.literals().empty() && has_bit(inst.literal(0), spv::MemoryAccess::NonPrivatePointer)) return false;
  return module_[root_pointer(module_, inst.id(0))].has(Flag::ReadOnly);
}

HONE_NEVER_INLINE bool ValueTable::can_reuse(Value earlier, Value value, const Block* block) const {
  const Inst& inst = module_[earlier];
  Block* const home = module_.block(earlier);
  if (inst.has(Flag::Erased) || !dominance_.dominates(home, block)) return false;
  // In the last trip of a loop, the rest of the quad may have left already.
  if (effect(module_, inst) == Effect::Derivative) {
    const Block* const loop = constructs_.loop_around(home);
    if (loop && is_past(loop, block)) return false;
  }
  return (!inst.has(Flag::Decorated) && !module_[value].has(Flag::Decorated)) ||
         same_decorations(module_, earlier, value);
}

Value ValueTable::find_or_add(Value value, const Inst& inst, Block* block) {
  if (!can_number(inst)) return {};
  const std::span<const Value> ids = inst.ids();
  const bool commutes = is_commutative(inst.op);
  const bool is_phi = inst.op == Op::Phi;
  uint64_t hash = commutes && ids[1].index < ids[0].index ? hash_instruction(inst.op, inst.type, {ids[1], ids[0]}, {})
                                                          : hash_instruction(inst.op, inst.type, ids, inst.literals());
  if (is_phi) hash = mix_hash(hash, block->index);

  Value& slot = table_.find(hash, [&](Value candidate) {
    const Inst& other = module_[candidate];
    if (other.op != inst.op || other.type != inst.type || (is_phi && module_.block(candidate) != block)) return false;
    if (commutes && other.id(0) == ids[1] && other.id(1) == ids[0]) return true;
    return same_operands(other.ids(), ids) && same_operands(other.literals(), inst.literals());
  });
  if (!slot || !can_reuse(slot, value, block)) {
    slot = value;
    return {};
  }
  function_.set_flags(slot, merged_flags(module_[slot].flags, inst.flags));
  return slot;
}

}  // namespace hone
