// Replaces each instruction whose result follows from constants, and does nothing else.
//
//   a = 256 / 16;  b = a + 1;  c = x + 0;  f(b, c);      =>      c = x + 0;  f(17, c);
//
// This is the part of constant propagation that simplifying does on the way, for lists of passes that leave that out.
#include "ir/walks.h"
#include "passes/constants/fold_constants.h"
#include "passes/passes.h"

namespace hone {
namespace {

Value constant_result(Module& module, Value value) {
  const std::span<const Value> operands = module.operands(value);
  if (module.op(value) != Op::Phi) return module.type(value) ? fold_if_constant(module, value) : Value{};
  const bool is_settled = !operands.empty() && is_constant(module.op(operands[0])) &&
                          module.type(operands[0]) == module.type(value) &&
                          std::ranges::all_of(operands, [&](Value each) { return each == operands[0]; });
  return is_settled ? operands[0] : Value{};
}

}  // namespace

void fold_known_values(Function& function) {
  Module& module = function.module();
  for_each_instruction(function, [&](Value value) {
    const Value constant = constant_result(module, value);
    if (!constant) return;
    function.replace(value, constant);
    note_fired(module, Transformation::PropagateConstants);
  });
}

}  // namespace hone
