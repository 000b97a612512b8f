// Turns stores to declared memory into DebugValues, for a pass that is about to remove the memory or the stores.
//
//   DebugDeclare x, v;  v[1] = a      =>      DebugValue x[1] = a
//
// Memory can hold several variables, since a callee declares what its pointer parameters lead to.
#pragma once

#include "ir/value_map.h"
#include "passes/debug/debug_values.h"

namespace hone {

class Declarations {
 public:
  /// Only for a module that `can_describe_values`.
  explicit Declarations(Module& module);

  /// Takes any debug instruction, which must stay readable. Returns whether it declares a whole OpVariable, and will
  /// be served.
  bool add(Value debug);
  void add_all_in(const Function& function);

  bool has(Value variable) const { return first_[variable] != 0; }

  template <class Visit>
  void for_each(Value variable, Visit visit) const {
    for (uint32_t at = first_[variable]; at != 0; at = entries_[at].next) visit(entries_[at].debug);
  }

  /// Says, just before `position`, that what `declaration` is about has `value`. With none, that it is lost.
  Value describe(Value declaration, Value position, Value value, Ids path = {});
  /// Whether `position` lies in the call that the declared variable belongs to.
  bool is_alive_at(Value declaration, Value position) const;

  /// For an OpStore or OpCopyMemory, where the caller sees to the places at which control flow joins.
  void describe_write(Value write) { describe_write(write, true); }
  /// For a caller that does not. A variable keeps its values only if all the writes to it lie in one block.
  void describe_writes(std::span<const Value> writes);

  /// The DebugValues so far.
  std::span<const Value> made() const { return made_; }

 private:
  struct Entry {
    Value debug;
    uint32_t next;
  };

  bool says_the_same(Value a, Value b) const;
  void describe_write(Value write, bool is_known);
  LocationId location_for(Value declaration, Value position);

  Module& module_;
  ValueMap<uint32_t> first_;
  Vector<Entry> entries_;  // a list ends at index 0
  Vector<Value> made_;
  Vector<Value> path_;
};

}  // namespace hone
