// Runs the passes that remove branches, each after those that make work for it.
#include "passes/control_flow/branches.h"
#include "passes/passes.h"

namespace hone {

void simplify_branches(Function& function, Transformations permitted) {
  using enum Transformation;
  if (function.blocks().size() == 1) return;
  if (permitted.has(MergeIfs)) {
    simplify_switches(function);
    drop_branch_negations(function);
  }
  if (permitted.has_any({ThreadBranches, MergeIfs})) thread_branches(function, permitted, Threading::Whole);
  if (permitted.has(IfConversion)) convert_ifs(function);
  if (permitted.has(ConditionalDiscard)) combine_discards(function);
  // One branch on `a && b` is better than two, so this takes only what did not become logic.
  if (permitted.has(ThreadBranches)) thread_branches(function, {ThreadBranches}, Threading::Partial);
}

}  // namespace hone
