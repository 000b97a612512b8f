// The unroller itself says what stands in its way, and this puts it into words.
#include "analysis/cache.h"
#include "analysis/loops.h"
#include "cli/report/remarks.h"
#include "ir/source_line.h"
#include "passes/control_flow/unroll.h"

namespace hone::cli {
namespace {

/// A greater bound on the trips most likely follows from the width of the counter, and tells the reader nothing.
constexpr uint64_t max_telling_bound = 1U << 15;

/// Whether a way out of the loop is taken by a specialization constant, or by a comparison with one.
bool tests_spec_constant(const Function& function, const Loop& loop) {
  const Module& module = function.module();
  if (!loop.header->merge) return false;
  const auto is_spec = [&](Value value) { return follows_from_spec_constants(module, value); };
  return std::ranges::any_of(loop.header->merge->predecessors, [&](Edge edge) {
    const Value branch = function.terminator(edge.block);
    if (module.op(branch) != Op::BranchConditional) return false;
    const Value condition = module.operand(branch, 0);
    return is_spec(condition) || std::ranges::any_of(module.operands(condition), is_spec);
  });
}

/// As its source would count them: with the test at the bottom, the body runs once before it.
std::string count_of_trips(const Loop& loop) {
  const uint64_t trips = loop.trips.greatest + (loop.test.block == loop.latch ? 1 : 0);
  return (loop.trips.is_exact() ? "" : "up to ") + std::to_string(trips) + (trips == 1 ? " trip" : " trips");
}

Explanation explain_trips(const Function& function, const Loop& loop) {
  if (loop.test.passes.is_exact())
    return {"too-many-trips", "it makes " + count_of_trips(loop) + ", which is too many"};
  if (tests_spec_constant(function, loop))
    return {"specialization-constant", "its trip count depends on a specialization constant"};
  const std::string bound = loop.trips.greatest < max_telling_bound ? " (" + count_of_trips(loop) + ")" : "";
  return {"unknown-trip-count", "its trip count is not known" + bound};
}

Explanation explain_loop(const Function& function, const Loop& loop, UnrollObstacle obstacle) {
  switch (obstacle) {
    case UnrollObstacle::NotPermitted:
      if (has_loop_hint(function.module(), loop.header, spv::LoopControl::DontUnroll))
        return {"dont-unroll", "it is marked DontUnroll"};
      return {"not-permitted", "the flags do not permit unrolling it"};
    case UnrollObstacle::Trips: return explain_trips(function, loop);
    case UnrollObstacle::Size: return {"too-large", count_of_trips(loop) + " would be too much code"};
    case UnrollObstacle::Structure: return {"structure", "its breaks and continues have no form without the loop"};
    case UnrollObstacle::Budget:
    case UnrollObstacle::None: break;
  }
  return {"limit", "unrolling had reached its limit on the module's growth or on rounds"};
}

/// The header's branch is the loop's test, if it has that at the top.
Value instruction_with_line(const Function& function, const Loop& loop) {
  const Module& module = function.module();
  for (const Block* block : function.blocks().subspan(loop.header->index, loop.end - loop.header->index)) {
    for (const Value value : function.instructions_backward(block)) {
      if (source_line(module, value)) return value;
    }
  }
  return function.terminator(loop.header);
}

}  // namespace

void add_loop_remarks(Module& module, Transformations permitted, std::vector<Remark>& remarks) {
  for (Function* function : module.functions()) {
    if (!function->has_body()) continue;
    const Vector<UnrollObstacle> obstacles = find_unroll_obstacles(*function, permitted);
    for (uint32_t i = 0; const Loop& loop : loops(*function).all()) {
      const Value at = instruction_with_line(*function, loop);
      remarks.push_back(remark_at(module, at, "loop", explain_loop(*function, loop, obstacles[i++])));
    }
    drop_analyses(*function);
  }
}

}  // namespace hone::cli
