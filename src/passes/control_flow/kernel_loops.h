// The loops of a kernel, for unrolling. No construct bounds them: a loop is the blocks that lead back to its header.
#pragma once

#include "analysis/ranges.h"
#include "passes/control_flow/unroll_plans.h"

namespace hone {

/// Serves one round of unrolling, and holds the lists of blocks that its plans name.
class KernelLoops {
 public:
  explicit KernelLoops(Function& function);

  /// None unless the loop has one back edge and a bounded count, and no cycle in it has two ways in. Headers come in
  /// block order, and none lies in a chosen loop.
  std::optional<UnrollPlan> plan(Block* header);
  /// How many blocks the last call of `plan` has looked at.
  uint32_t blocks_visited() const { return members_.size() - chosen_members_; }
  /// The labels and instructions in one trip of the last plan, and the operands that it gives to phis outside.
  uint64_t size_of_trip() const;

  /// Takes the last plan.
  void choose();
  bool is_in_chosen_loop(const Block* block) const { return chosen_around(block) != nullptr; }

  /// Has each value that leaves a loop with many ends pass through a new local, and drops the plans where one cannot.
  void route_values(Vector<UnrollPlan>& plans);

 private:
  struct Use {
    Value user;
    uint32_t position;
  };

  std::span<Block* const> last_members() const { return std::span(members_).subspan(chosen_members_); }
  const Block* chosen_around(const Block* block) const;
  void find_members(Block* header, Block* latch);
  bool find_exits(Loop& loop);
  Block* place_of(Use use) const;
  Value variable_for(Value value, ValueMap<Value>& variables);

  Function& function_;
  Module& module_;
  const Dominance& dominance_;
  Ranges ranges_;
  Vector<Block*> members_;  // of each chosen loop and then of the last one planned, each in block order
  uint32_t chosen_members_ = 0;
  Vector<const Block*> owners_;  // by block, the last header whose loop was found to have it
  Vector<bool> is_chosen_;       // by header
};

}  // namespace hone
