#include "passes/debug/assignments.h"

namespace hone {

void repeat_assignment(Function& function, Value debug, Value position, Value value) {
  const Module& module = function.module();
  const Value copy =
      describe_part(function, debug, position, value ? value : module.operand(debug, debug_operand::described), {});
  if (!copy) return;
  // An index that is computed need not be in reach there.
  const auto is_computed = [&](Value index) { return module.block(index) != nullptr; };
  if (!value || std::ranges::any_of(module[copy].ids().subspan(debug_operand::indices), is_computed))
    lose_value(function, copy);
}

void lose_assignments_at(Function& function, const Block* skipped, Value position) {
  for_each_assignment(function, skipped, [&](Value debug) { repeat_assignment(function, debug, position, {}); });
}

void lose_assignments_in(Function& function, const Block* block) {
  for_each_assignment(function, block, [&](Value debug) { lose_value(function, debug); });
}

}  // namespace hone
