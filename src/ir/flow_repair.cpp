// `FlowEditor::finish`: from a graph that has been edited, back to a valid and ordered one.
#include "ir/flow_editor.h"

namespace hone {
namespace {

/// How the code directly inside a construct with one way in comes to an end.
struct Spine {
  Block* fork = nullptr;  // the first branch without a merge that has two ways on within the construct, or to its merge
  bool reaches_merge = false;
};

/// Follows the blocks directly inside `header`'s construct, stepping over nested constructs and past exits to outer
/// ones.
Spine follow_spine(const Block* header) {
  const auto leaves = [&](const Block* from, const Block* to) {
    return to != header->merge && (to->is_exit() || is_back_edge(from, to));
  };
  const Block* from = header;
  Block* block = header->successor(0);
  while (block != header->merge && !leaves(from, block)) {
    for (; block->is_header(); block = block->merge) {
      if (!block->merge || is_back_edge(block, block->merge)) return {};
    }
    if (block->successors.empty()) return {};
    from = block;
    if (block->successors.size() > 1 && !leaves(from, from->if_true()) && !leaves(from, from->if_false())) {
      return {.fork = block};
    }
    block = leaves(from, from->if_true()) ? from->if_false() : from->if_true();
  }
  return {.reaches_merge = block == header->merge};
}

}  // namespace

bool needs_edge_from(const Block* header, const Block* target) {
  const bool structured = header->function->module().has(Feature::Structured);
  if (!structured || header->header != Header::Selection || target->is_exit()) return false;
  bool is_joined = false;
  for (const Edge edge : target->predecessors) {
    if (edge.block == header || is_back_edge(edge.block, target)) continue;
    if (std::exchange(is_joined, true) || edge.block->successors.size() > 1) return true;
  }
  return false;
}

Vector<Block*> structured_order(const Function& function) {
  struct Task {
    Block* block;
    bool is_finish;
  };
  const bool structured = function.module().has(Feature::Structured);
  const size_t count = function.blocks().size();
  Vector<bool> seen(function.arena(), count);
  Vector<Task> stack(function.arena(), 1, {function.entry(), false});
  Vector<Block*> order(function.arena());
  order.reserve(count);
  const auto plan_visit = [&](Block* block) {
    if (block && !seen[block->index]) stack.push_back({block, false});
  };
  stack.reserve(count);
  while (!stack.empty()) {
    const auto [block, is_finish] = stack.back();
    if (is_finish || std::exchange(seen[block->index], true)) {
      stack.pop_back();
      if (is_finish) order.push_back(block);
      continue;
    }
    // What is planned last is visited first, and so comes last in the order.
    stack.back().is_finish = true;
    for (const Edge edge : block->successors) plan_visit(edge.block);
    if (!structured || !block->is_header()) continue;
    plan_visit(block->continue_target);
    plan_visit(block->merge);
  }
  std::ranges::reverse(order);
  return order;
}

void FlowEditor::finish() {
  if (function_.flow_epoch() == flow_epoch_at_start_) return;
  if (function_.blocks_.size() > 1) settle_input();
  if (repair_constructs()) sort_blocks();
  flow_epoch_at_start_ = function_.flow_epoch();
}

void FlowEditor::settle_input() {
  remove_unreachable_blocks();
  sort_blocks();
}

void FlowEditor::remove_unreachable_blocks() {
  Vector<Block*>& blocks = function_.blocks_;
  Vector<bool> reached(function_.arena(), blocks.size());
  Vector<Block*> found(function_.arena(), 1, function_.entry());
  found.reserve(blocks.size());
  reached[0] = true;
  for (uint32_t i = 0; i < found.size(); ++i) {
    for (const Edge edge : found[i]->successors) {
      if (!std::exchange(reached[edge.block->index], true)) found.push_back(edge.block);
    }
  }
  if (found.size() == blocks.size()) return;

  for (Block* block : blocks) {
    if (!reached[block->index]) disconnect(block);
  }
  for (Block* block : blocks) {
    if (!reached[block->index]) destroy(block);
  }
  blocks.swap(found);
  for (uint32_t i = 0; i < blocks.size(); ++i) blocks[i]->index = i;
}

void FlowEditor::sort_blocks() {
  function_.blocks_ = structured_order(function_);
  for (uint32_t i = 0; i < function_.blocks_.size(); ++i) function_.blocks_[i]->index = i;
}

bool FlowEditor::repair_constructs() {
  const bool structured = module_.has(Feature::Structured);
  bool changed = false;
  Vector<Block*> scopes(function_.arena());
  for (Block* block : function_.blocks_) {
    if (!block->is_header()) continue;
    if (block->continue_target == block && block->predecessors.size() == 1) make_loop(block, block->merge, nullptr);
    const bool has_one_way_in = block->successors.size() == 1;
    const bool has_one_trip = block->is_loop() && !block->continue_target;

    if (!structured) {
      // In a kernel a merge is a hint, and goes as soon as it stops making sense.
      if (!block->merge || has_one_trip || (!block->is_loop() && has_one_way_in)) clear_header(block);
    } else if (has_one_way_in && (has_one_trip || is_switch(function_, block))) {
      scopes.push_back(block);
    } else if (!block->is_loop() && module_.op(function_.terminator(block)) == Op::Branch) {
      changed |= repair_folded_if(block);
    }
  }
  for (Block* scope : reversed(scopes)) changed |= dissolve_scope(scope);
  return changed;
}

// An if with one arm left is no longer a selection. But a branch in that arm may leave it without a merge of its own:
//
//   if (true) { a; if (c) goto merge; b; } merge:    =>    a; if (!c) { b; } merge:
//
// That branch takes over the merge.
bool FlowEditor::repair_folded_if(Block* header) {
  Block* const fork = follow_spine(header).fork;
  Block* const merge = header->merge;
  clear_header(header);
  if (fork) make_selection(fork, merge);
  return true;
}

// A switch without cases, or a loop of one trip, is needed only for as long as something breaks out of it.
bool FlowEditor::dissolve_scope(Block* header) {
  const Spine spine = follow_spine(header);
  if (spine.fork) return false;
  if (header->merge && !(spine.reaches_merge && header->merge->predecessors.size() == 1)) return false;
  clear_header(header);
  set_terminator(header, Op::Branch);
  return true;
}

}  // namespace hone
