// Keeps the DebugValues of a block true when control flow no longer tells whether they would have run.
//
//   x = a;  if (c) { x = b }      =>      x = a;  x = lost
//
// A block that holds nothing else counts as empty, so that debug information changes no code. Were its assignments
// merely dropped, a debugger would go on showing `a`.
#pragma once

#include "passes/debug/debug_values.h"

namespace hone {

/// Visits the DebugValues of a block that give a value, as opposed to saying where it lies.
template <class Visit>
void for_each_assignment(const Function& function, const Block* block, Visit visit) {
  const Module& module = function.module();
  if (!module.debug_import) return;
  for (const Value value : function.instructions(block)) {
    const Inst& inst = module[value];
    const bool is_complete = inst.op == Op::DebugValue && inst.ids().size() > debug_operand::expression;
    if (is_complete && !declared_memory(module, value)) visit(value);
  }
}

/// Makes the same assignment just before `position`, but of `value`. With none, says there that the value is lost.
void repeat_assignment(Function& function, Value debug, Value position, Value value);

/// For a block that is about to be skipped where it would have run. Says so just before `position`.
void lose_assignments_at(Function& function, const Block* skipped, Value position);

/// For a block that is about to run where it would not have.
void lose_assignments_in(Function& function, const Block* block);

}  // namespace hone
