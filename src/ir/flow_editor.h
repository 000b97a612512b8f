// The one place that edits edges and structure.
//
// While an editor is at work, blocks may be unreachable and out of order, and a header may have lost its reason to
// be one. `finish` puts all that right. Until then no analysis may be asked for, but one taken earlier can still be
// read, as long as no block has been added.
#pragma once

#include "ir/function.h"

namespace hone {

class FlowEditor {
 public:
  explicit FlowEditor(Function& function)
      : function_(function), module_(function.module()), flow_epoch_at_start_(function.flow_epoch()) {}

  // Laying out new code.

  /// An empty block, with `label` or else a new one.
  Block* add_block(Value label = {});
  /// Gives `from` a further successor, whose phis take an undefined value. Returns the position of their operand.
  uint32_t add_edge(Block* from, Block* to);
  void make_selection(Block* header, Block* merge);
  void make_loop(Block* header, Block* merge, Block* continue_target);
  /// Makes a selection with one way in, which nested ifs can leave: a switch without cases.
  void make_switch_scope(Block* header, Block* merge);
  /// Moves in all the blocks of `donor`, and returns its entry.
  Block* take_blocks(Function& donor);
  /// Adds an empty block for each of `original`'s, joined in the same way, in the same order.
  Vector<Block*> copy_shape(const Function& original);

  // Changing where a block goes.

  /// Makes `from` end in a plain branch. Returns the position of the operand that the phis of `to` have for it.
  uint32_t jump(Block* from, Block* to);
  /// Makes `from` end in a conditional branch. It must go to `if_false` now, and nowhere else.
  uint32_t add_exit(Block* from, Value condition, Block* if_true);
  /// Keeps one edge of a conditional branch or switch. If the other closed a loop, the continue construct becomes
  /// part of the body: the caller knows that the one way into it allows that.
  void fold_branch(Block* block, Block* kept);
  /// Takes away the edges of a block that can no longer be reached.
  void disconnect(Block* block);
  /// Makes a header go straight to its merge.
  void remove_construct(Block* header);
  /// Moves the end of a selection.
  void set_merge(Block* header, Block* merge);
  /// Makes a header a plain block. The caller knows that no branch needs its merge.
  void clear_header(Block* header);
  /// Makes a block with two successors go to the first if `condition` holds.
  void set_condition(Block* block, Value condition);
  /// Exchanges the two successors of a conditional branch, and their weights.
  void swap_targets(Block* block);
  /// Sends the edge at `position` among the predecessors of `block` to `to`, whose phis take `operands` for it.
  void divert(Block* block, uint32_t position, Block* to, Ids operands);
  /// Takes the cases off a switch that lead to its default, or to a successor whose position `is_dropped` marks.
  void remove_cases(Block* block, const Vector<bool>& is_dropped);

  // Splitting and joining.

  /// Moves `position` and what follows it to a new block, which the old one branches to.
  Block* split_before(Value position);
  /// Puts a new block on all forward edges into a merge block, and makes it the merge instead.
  Block* split_merge(Block* merge);
  /// Appends the only successor, which has no other predecessor, to `block`.
  void absorb_successor(Block* block);
  /// Sends each edge into `block`, which does nothing but branch, straight to the successor of the same position.
  void bypass(Block* block);

  /// Removes unreachable blocks, dissolves constructs that nothing needs any more, and restores the block order.
  void finish();
  /// The part of `finish` that a function just read needs: its constructs stay as they were written.
  void settle_input();

 private:
  void remove_predecessor(Block* block, uint32_t position);
  void renumber_successors(Block* block);
  void move_successors(Block* from, Block* to);
  void move_instructions(Value first, Block* from, Block* to);
  void move_header(Block* from, Block* to);
  void set_terminator(Block* block, Op op, Ids ids = {});
  void destroy(Block* block);
  void note_change() { ++function_.flow_epoch_; }

  // In flow_repair.cpp.
  void remove_unreachable_blocks();
  void sort_blocks();
  bool repair_constructs();
  bool repair_folded_if(Block* header);
  bool dissolve_scope(Block* header);

  Function& function_;
  Module& module_;
  uint64_t flow_epoch_at_start_;
};

inline bool is_switch(const Function& function, const Block* block) {
  return function.module().op(function.terminator(block)) == Op::Switch;
}

/// Whether other arms or cases run into `target` in a way that is allowed only because `header` goes there too: by a
/// branch without a merge, or by several paths that reconverge. Such an edge may be neither folded nor moved.
bool needs_edge_from(const Block* header, const Block* target);

/// The order that `Function::blocks` is kept in, worked out afresh. Every block must be reachable.
Vector<Block*> structured_order(const Function& function);

}  // namespace hone
