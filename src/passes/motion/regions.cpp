#include "passes/motion/regions.h"

namespace hone {
namespace {

bool can_repeat(const Block* block) { return block->is_loop() && block->continue_target; }

/// For each header, how many constructs are still open after the furthest jump from inside its own.
Vector<uint32_t> depths_after_exits(const Function& function, const Constructs& constructs) {
  Vector<uint32_t> depths(function.arena(), function.blocks().size(), UINT32_MAX);
  for (Block* block : reversed(function.blocks())) {
    uint32_t& depth = depths[block->index];
    if (block->successors.empty() && function.module().op(function.terminator(block)) != Op::Unreachable) depth = 0;
    for (const Edge edge : block->successors) {
      if (!edge.block->is_exit() || is_back_edge(block, edge.block)) continue;
      const Block* const header = edge.block->merge_of ? edge.block->merge_of : edge.block->continue_of;
      depth = std::min(depth, constructs[header].depth + 1);
    }
    if (const Block* const around = constructs[block].construct)
      depths[around->index] = std::min(depths[around->index], depth);
  }
  return depths;
}

}  // namespace

Regions::Regions(const Function& function, const Dominance& tree, const Constructs& constructs)
    : tree_(tree), places_(function.arena(), function.blocks().size()) {
  const Vector<uint32_t> depth_after_exits = depths_after_exits(function, constructs);
  const auto leader_of = [&](const Block* block) -> const Block* {
    if (can_repeat(block)) return nullptr;
    const Block* const header = block->merge_of;
    if (!header) return sole_way_into(block);
    if (depth_after_exits[header->index] <= constructs[header].depth) return nullptr;
    return can_repeat(header) ? sole_way_into(header) : header;
  };

  places_[0] = {function.entry(), nullptr, function.entry(), 0};
  for (Block* block : function.blocks().subspan(1)) {
    Block* const parent = tree.parent(block);
    Block* const above = shortcut(parent);
    const bool are_equally_long = depth(parent) - depth(above) == depth(above) - depth(shortcut(above));
    const Block* const leader = leader_of(block);
    const Block* const around = constructs[block].loop;
    Place& place = places_[block->index];
    place = {leader ? start(leader) : block, around ? loop(around) : nullptr,
             are_equally_long ? shortcut(above) : parent, depth(parent) + 1};
    if (can_repeat(block)) place.loop = block;
    has_loops_ |= can_repeat(block);
  }
}

Block* Regions::common_dominator(Block* a, const Block* b) const {
  while (!tree_.dominates(a, b)) a = tree_.dominates(shortcut(a), b) ? tree_.parent(a) : shortcut(a);
  return a;
}

Block* Regions::sole_way_into(const Block* block) {
  Block* found = nullptr;
  for (const Edge edge : block->predecessors) {
    if (!is_back_edge(edge.block, block) && std::exchange(found, edge.block)) return nullptr;
  }
  return found && found->successors.size() == 1 ? found : nullptr;
}

}  // namespace hone
