#include "analysis/loops.h"

#include "analysis/ranges.h"

namespace hone {
namespace {

Block* latch_of_loop(const Block* header) {
  if (!header->is_loop() || !header->continue_target) return nullptr;
  const Edge* const back =
      std::ranges::find_if(header->predecessors, [&](Edge edge) { return is_back_edge(edge.block, header); });
  return back != header->predecessors.end() ? back->block : nullptr;
}

uint32_t count_breaks(const Block* header) {
  const Block* const merge = header->merge;
  if (!merge) return 0;
  return std::ranges::count_if(merge->predecessors, [&](Edge edge) { return !is_back_edge(edge.block, merge); });
}

/// Whether failing the test leads to one way out, which nothing else leads to.
bool is_plain_exit(const Loop& loop, const LoopTest& test) {
  const Block* const leave = test.leave();
  if (leave == loop.header->merge) return true;
  return leave->predecessors.size() == 1 &&
         (leave->successors.empty() || (leave->successors.size() == 1 && leave->successor(0) == loop.header->merge));
}

/// The tests are the ways into those dominators of the back edge that have just one.
void count_trips(Loop& loop, TripCounter& counter, const Dominance& dominance, const Constructs& constructs) {
  uint32_t exits_seen = 0;
  uint64_t least = TripCount::unbounded;
  const auto try_edge = [&](Block* from, Block* to) {
    if (from->successors.size() != 2 || constructs.loop_around(from) != loop.header) return;
    const LoopTest test = {from, to, counter.count_passes(loop.header, {from, from->if_true() == to ? 0U : 1U})};
    if (test.passes.greatest < loop.test.passes.greatest) loop.test = test;
    least = std::min(least, test.passes.least);
    exits_seen += is_plain_exit(loop, test) ? 1 : 0;
  };

  try_edge(loop.latch, loop.header);
  for (Block* block = loop.latch; block && block != loop.header;) {
    if (Block* const inner = constructs[block].loop; inner != loop.header) {
      block = inner;
      continue;
    }
    if (block->predecessors.size() == (latch_of_loop(block) ? 2 : 1)) try_edge(dominance.parent(block), block);
    block = dominance.parent(block);
  }
  loop.trips = {exits_seen == loop.exit_count ? least : 0, loop.test.passes.greatest};
}

}  // namespace

Loops::Loops(const Function& function, const Dominance& dominance, const Constructs& constructs)
    : loops_(function.arena()), inductions_(function.arena()) {
  if (!function.module().has(Feature::Structured)) return;
  find_extents(function, constructs);
  Ranges ranges(function, dominance);
  TripCounter counter(function, dominance, ranges);
  for (Loop& loop : loops_) {
    loop.first_induction = inductions_.size();
    for (const Value phi : function.phis(loop.header)) {
      if (const auto induction = match_induction(function.module(), dominance, phi)) inductions_.push_back(*induction);
    }
    loop.induction_count = inductions_.size() - loop.first_induction;
    count_trips(loop, counter, dominance, constructs);
  }
}

void Loops::find_extents(const Function& function, const Constructs& constructs) {
  struct Open {
    uint32_t loop;
    uint32_t dead_ends_before;
  };
  Vector<Open> open(function.arena());
  uint32_t dead_ends = 0;
  const auto close_from = [&](uint32_t depth, uint32_t end) {
    while (!open.empty() && constructs[loops_[open.back().loop].header].depth >= depth) {
      Loop& loop = loops_[open.back().loop];
      loop.end = end;
      loop.exit_count = count_breaks(loop.header) + dead_ends - open.pop_back().dead_ends_before;
    }
  };
  for (Block* block : function.blocks()) {
    close_from(constructs[block].depth, block->index);
    if (Block* const latch = latch_of_loop(block)) {
      open.push_back({loops_.size(), dead_ends});
      loops_.push_back({block, latch});
    }
    dead_ends += block->successors.empty() ? 1 : 0;
  }
  close_from(0, function.blocks().size());
}

}  // namespace hone
