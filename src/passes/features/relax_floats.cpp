// Decorates each operation on 32-bit floats with RelaxedPrecision. Variables and types keep their precision.
//
//   c = a * b;      =>      c = a * b !RelaxedPrecision;
//
// This gives up precision, so only its own flag asks for it.
#include "ir/walks.h"
#include "passes/features/conversions.h"
#include "passes/features/float_operations.h"

namespace hone {
namespace {

bool can_relax(const Module& module, Value value) {
  const Inst& inst = module[value];
  if (is_float_comparison(inst.op)) return is_made_of_floats(module, module.type(module.operand(value, 0)), 32);
  const bool reads_memory = inst.op == Op::Load || (inst.op >= Op::ImageSampleImplicitLod && inst.op <= Op::ImageRead);
  return (reads_memory || moves_components(inst.op) || is_float_arithmetic(inst.op)) &&
         is_made_of_floats(module, inst.type, 32);
}

}  // namespace

void relax_float_operations(Module& module, const Request& /*request*/) {
  if (!module.has(Feature::Structured)) return;
  for_each_instruction(module, [&](Function& function, Value value) {
    if (can_relax(module, value)) function.set_flags(value, module[value].flags | Flags{Flag::RelaxedPrecision});
  });
}

}  // namespace hone
