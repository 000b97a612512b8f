// The structure that the copies of a loop's trips will stand in.
#pragma once

#include "analysis/loops.h"

namespace hone {

struct UnrollPlan {
  Loop loop;
  /// Whether more than one trip may reach the merge. Code after the loop must then use its values through phis there.
  bool has_many_ends = false;
  /// Where the part of a trip starts that a `continue` leaves, if there is one. Each copy of it becomes a scope.
  Block* scope_start = nullptr;
  Header scope_kind = Header::None;
  /// Whether breaks have to leave that scope by its end, and go on from there.
  bool relays_breaks = false;
  /// In a kernel, the loop's own blocks in their order. Others may lie between them.
  std::span<Block* const> blocks{};

  bool is_in_scope(const Block* block) const {
    return block && block->index >= scope_start->index && block->index < loop.header->continue_target->index;
  }
};

bool phis_are_well_typed(const Function& function, const Block* block);

/// For a shader's loop whose trips are bounded. None if no structure can hold the copies.
std::optional<UnrollPlan> plan_unrolling(Function& function, const Loop& loop);

/// What the scope makes for the rest of its trip. A value may be listed more than once.
Vector<Value> values_leaving_scope(const Function& function, const UnrollPlan& plan);

/// The values that can neither go through a phi nor be made again. A loop with many ends cannot hand one on.
class StuckValues {
 public:
  explicit StuckValues(const Function& function);

  bool any_leaves(const Loop& loop) const;

 private:
  Vector<uint32_t> last_use_;  // for each block, the index of the last one that needs such a value from it
};

inline bool has_one_way_in(const Block* block) {
  const auto is_forward = [&](Edge edge) { return !is_back_edge(edge.block, block); };
  return block->predecessors.size() <= 2 && std::ranges::count_if(block->predecessors, is_forward) == 1;
}

}  // namespace hone
