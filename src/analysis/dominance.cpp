#include "analysis/dominance.h"

namespace hone {

Dominance::Dominance(const Function& function)
    : nodes_(function.arena(), function.blocks().size()), preorder_(function.arena(), function.blocks().size()) {
  find_parents(function);
  const std::span<Block* const> below_entry = function.blocks().subspan(1);
  for (const Block* block : reversed(below_entry)) nodes_[parent(block)->index].size += nodes_[block->index].size;

  Vector<uint32_t> next_rank(function.arena(), nodes_.size(), 1);
  preorder_[0] = function.entry();
  for (Block* block : below_entry) {
    Node& node = nodes_[block->index];
    node.rank = next_rank[node.parent->index];
    next_rank[node.parent->index] += node.size;
    next_rank[block->index] = node.rank + 1;
    preorder_[node.rank] = block;
  }
}

// Cooper, Harvey and Kennedy's algorithm. Structured code has no way into a loop but its header, so one round is
// enough.
void Dominance::find_parents(const Function& function) {
  // Marks the blocks that are known to lie under the candidate, so that a merge with thousands of predecessors
  // climbs each path once.
  Vector<uint32_t> climbed(function.arena(), nodes_.size());
  uint32_t stamp = 0;
  const auto common_dominator = [&](Block* candidate, Block* other) {
    while (other != candidate && climbed[other->index] != stamp) {
      Block*& deeper = other->index > candidate->index ? other : candidate;
      climbed[deeper->index] = stamp;
      deeper = parent(deeper);
    }
    return candidate;
  };

  const bool structured = function.module().has(Feature::Structured);
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : function.blocks().subspan(1)) {
      ++stamp;
      Block* candidate = nullptr;
      for (const Edge edge : block->predecessors) {
        if (edge.block != function.entry() && !parent(edge.block)) continue;
        candidate = candidate ? common_dominator(candidate, edge.block) : edge.block;
      }
      changed |= std::exchange(nodes_[block->index].parent, candidate) != candidate && !structured;
    }
  }
}

}  // namespace hone
