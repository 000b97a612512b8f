#include "analysis/constructs.h"

namespace hone {

Constructs::Constructs(const Function& function)
    : function_(function), nestings_(function.arena(), function.blocks().size()) {
  if (!function.module().has(Feature::Structured)) return;
  for (const Block* block : function.blocks().subspan(1)) {
    Nesting& nesting = nestings_[block->index];
    if (block->continue_of && block->continue_of != block) {
      nesting = at_end(block->continue_of);
      nesting.in_continue = nesting.in_any_continue = true;
    } else if (block->merge_of) {
      nesting = (*this)[block->merge_of];
    } else {
      const auto is_forward = [&](Edge edge) { return !is_back_edge(edge.block, block); };
      const Edge* const way_in = std::ranges::find_if(block->predecessors, is_forward);
      if (way_in != block->predecessors.end()) nesting = at_end(way_in->block);
    }
    max_depth_ = std::max(max_depth_, nesting.depth);
  }
}

Nesting Constructs::at_end(Block* block) const {
  Nesting nesting = (*this)[block];
  if (!block->is_header() || !function_.module().has(Feature::Structured)) return nesting;
  nesting.construct = block;
  ++nesting.depth;
  if (block->is_loop()) {
    nesting.loop = block;
    nesting.switch_header = nullptr;
    nesting.in_continue = block->continue_target == block;
    nesting.in_any_continue |= nesting.in_continue;
  } else if (function_.module().op(function_.terminator(block)) == Op::Switch) {
    nesting.switch_header = block;
  }
  return nesting;
}

}  // namespace hone
