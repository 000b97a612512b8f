// Global code motion: gives each instruction that only depends on its operands the block where it runs least often.
//
//   b = u / v;  loop { a = x * y;  f(a); }  if (c) g(b);   =>   a = x * y;  loop { f(a); }  if (c) g(u / v);
//
// The earliest legal block is the last one that defines an operand, and the latest is the common dominator of the
// uses. Three walks choose between them: equal work is merged, invariant work rises out of loops, and the rest sinks
// into the branch that needs it. Edges never change, and nothing moves that sees other invocations.
#include "analysis/cache.h"
#include "passes/motion/motion.h"
#include "passes/passes.h"

namespace hone {

bool move_code(Function& function) {
  // Without structure, nothing tells how often a block runs.
  if (function.blocks().size() == 1 || !function.module().has(Feature::Structured)) return false;
  const Regions regions(function, dominance(function), constructs(function));
  const bool has_dead_code = merge_equal_work(function, regions);
  if (regions.has_loops()) hoist_from_loops(function, regions);
  sink_into_branches(function, regions);
  return has_dead_code;
}

}  // namespace hone
