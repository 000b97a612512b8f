#include "passes/descriptors/handles.h"

#include "ir/value_map.h"

namespace hone::descriptors {

void erase_unused_handles(Function& function, std::span<const Value> candidates) {
  if (candidates.empty()) return;
  Module& module = function.module();
  ValueSet is_candidate(module);
  ValueSet is_used(module);
  const auto use_operands = [&](Value user) {
    for (const Value operand : module.operands(user)) is_used.insert(operand);
  };
  for (const Value candidate : candidates) is_candidate.insert(candidate);
  Vector<Value> debug(module.arena());
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (is_debug(module.op(value))) {
        debug.push_back(value);
      } else if (!is_candidate.contains(value)) {
        use_operands(value);
      }
    }
  }
  for (const Value candidate : reversed(candidates)) {
    is_used.contains(candidate) ? use_operands(candidate) : function.erase(candidate);
  }
  const auto is_erased = [&](Value operand) { return module[operand].has(Flag::Erased); };
  for (const Value value : debug) {
    if (std::ranges::any_of(module.operands(value), is_erased)) function.erase(value);
  }
}

}  // namespace hone::descriptors
