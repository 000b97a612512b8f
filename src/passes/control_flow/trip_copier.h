// Lays the trips of a loop down one after another.
#pragma once

#include "ir/flow_editor.h"
#include "ir/value_map.h"
#include "passes/control_flow/unroll_plans.h"

namespace hone {

class TripCopier {
 public:
  /// Copies of debug instructions come out of `debug_budget`. What a loop assigns is lost if that is too small.
  TripCopier(Function& function, FlowEditor& editor, uint64_t& debug_budget);

  /// Loops that do not overlap may be unrolled with one editor, in block order.
  void unroll(const UnrollPlan& plan);

 private:
  struct Original {
    Block* block;
    Block* copy;  // in the trip at hand, if that gets there
    uint32_t first_source;
  };

  /// Null for a block outside the loop.
  Original* original(const Block* block);
  Block* copy_of(const Block* block);
  Value in_copy(Value value) const;
  void stand_in(Value value, Value copy);
  Value place(Value value, Value copy, Block* block);

  bool take_from_debug_budget();
  void find_first_values();
  void copy_trip(uint64_t trip);
  void copy_phis(const Original& at);
  void copy_instruction(Value value, Block* block);
  void copy_branch(const Original& at, uint64_t trip);
  const Block* known_target(const Block* block, uint64_t trip);
  void copy_edge(Block* from, Edge edge);
  Block* open_scope(Block* scope);
  void copy_headers();
  void replace_originals(Block* first);

  // In break_relay.cpp.
  void relay_breaks(Original& target);
  /// Whether the relayed breaks can go around the definition of `copy`.
  bool is_left_in_scope(Value copy) const;

  Function& function_;
  Module& module_;
  FlowEditor& editor_;
  uint64_t& debug_budget_;
  const UnrollPlan* plan_ = nullptr;
  bool copies_debug_ = false;
  Vector<Original> originals_;
  Vector<uint32_t> sources_;  // for each edge into each copy, the position of the edge that it copies
  ValueMap<Value> copies_;
  Vector<Value> header_phis_;
  Vector<Value> next_values_;  // of those phis, in the next trip
  Block* next_trip_ = nullptr;
  Block* scope_ = nullptr;

  Vector<Value> leaving_scope_;
  uint32_t breaks_before_scope_ = 0;  // edges into the merge
  Block* relay_ = nullptr;            // the end of the scope, if breaks go there in the trip at hand
  uint32_t first_after_relay_ = 0;    // a block index
};

}  // namespace hone
