// Replaces a negative constant index in a logical access chain by zero.
//
//   if (never) { x = a[-1]; }      =>      if (never) { x = a[0]; }
//
// Promotion, folding and inlining can expose one in code that never runs. To execute it would be undefined behaviour,
// so any index will do, but the constant alone makes the module invalid.
#include "passes/values/repair_indices.h"

#include "ir/constants.h"
#include "passes/passes.h"

namespace hone {

size_t first_index_position(Op op) {
  switch (op) {
    case Op::AccessChain:
    case Op::InBoundsAccessChain: return 1;
    case Op::PtrAccessChain:
    case Op::InBoundsPtrAccessChain:
    case Op::UntypedAccessChainKHR:
    case Op::UntypedInBoundsAccessChainKHR: return 2;
    case Op::UntypedPtrAccessChainKHR:
    case Op::UntypedInBoundsPtrAccessChainKHR: return 3;
    default: return 0;
  }
}

namespace {

bool is_negative_constant(const Module& module, Value value) {
  const Inst& type = module[module.type(value)];
  if (type.op != Op::TypeInt || type.literal(1) == 0) return false;
  const std::optional<uint64_t> bits = scalar_bits(module, value);
  return bits && sign_extend(*bits, type.literal(0)) < 0;
}

}  // namespace

bool has_negative_constant(const Module& module) {
  return std::ranges::any_of(module.globals, [&](Value global) { return is_negative_constant(module, global); });
}

void repair_indices(Function& function) {
  Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      const size_t first = first_index_position(inst.op);
      if (first == 0 || !module[inst.type].has(Flag::Opaque)) continue;
      for (size_t i = first; i < inst.ids().size(); ++i) {
        const Value index = module.operand(value, i);
        if (is_negative_constant(module, index))
          function.set_operand(value, i, scalar_constant(module, module.type(index), 0));
      }
    }
  }
}

}  // namespace hone
