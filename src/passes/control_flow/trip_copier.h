// Lays the trips of a loop down one after another.
#pragma once

#include "analysis/loops.h"
#include "ir/flow_editor.h"
#include "ir/value_map.h"

namespace hone {

struct UnrollPlan {
  Loop loop;
  /// Whether more than one trip may reach the merge. Code after the loop must then use its values through phis there.
  bool has_many_ends = false;
  /// Where the part of a trip starts that a `continue` leaves, if there is one. Each copy of it becomes a scope.
  Block* scope_start = nullptr;
  Header scope_kind = Header::None;
};

/// For a loop whose trips are bounded. None if no structure can hold the copies.
std::optional<UnrollPlan> plan_unrolling(Function& function, const Loop& loop);

class TripCopier {
 public:
  /// Copies of debug instructions come out of `debug_budget`, and are left out when that is spent.
  TripCopier(Function& function, FlowEditor& editor, uint64_t& debug_budget);

  /// Loops that do not overlap may be unrolled with one editor, in block order.
  void unroll(const UnrollPlan& plan);

 private:
  struct Original {
    Block* block;
    Block* copy;  // in the trip at hand, if that gets there
    uint32_t first_source;
  };

  Original& original(const Block* block) { return originals_[block->index - plan_->loop.header->index]; }
  Block* copy_of(const Block* block) { return block ? original(block).copy : nullptr; }
  Value in_copy(Value value) const;
  void stand_in(Value value, Value copy);
  Value place(Value value, Value copy, Block* block);

  void find_first_values();
  void copy_trip(uint64_t trip);
  void copy_phis(const Original& at);
  void copy_instruction(Value value, Block* block);
  void copy_branch(const Original& at, uint64_t trip);
  const Block* known_target(const Block* block, uint64_t trip) const;
  void copy_edge(Block* from, Edge edge);
  Block* open_scope(Block* scope);
  void copy_headers();
  void replace_originals(Block* first);

  Function& function_;
  Module& module_;
  FlowEditor& editor_;
  uint64_t& debug_budget_;
  const UnrollPlan* plan_ = nullptr;
  Vector<Original> originals_;
  Vector<uint32_t> sources_;  // for each edge into each copy, the position of the edge that it copies
  ValueMap<Value> copies_;
  Vector<Value> header_phis_;
  Vector<Value> next_values_;  // of those phis, in the next trip
  Block* next_trip_ = nullptr;
  Block* scope_ = nullptr;
};

}  // namespace hone
