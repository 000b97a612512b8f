// Turns stores to declared memory into DebugValues, for a pass that is about to remove the memory or the stores.
//
//   DebugDeclare x, v;  v[1] = a      =>      DebugValue x[1] = a
//
// Memory can hold several variables, since a callee declares what its pointer parameters lead to.
#pragma once

#include "ir/value_map.h"
#include "passes/debug/debug_values.h"

namespace hone {

/// The variable of an inlined call is not told of the stores between one run of that call and the next.
inline bool misses_stores(const Module& module, Value declaration) { return bool(frame_of(module, declaration)); }

class Declarations {
 public:
  /// Only for a module that `can_describe_values`.
  explicit Declarations(Module& module);

  /// Takes any debug instruction, which must stay readable. Returns whether it declares a whole OpVariable, and will
  /// be served.
  bool add(Value debug);

  bool has(Value variable) const { return first_[variable] != 0; }

  template <class Visit>
  void for_each(Value variable, Visit visit) const {
    for (uint32_t at = first_[variable]; at != 0; at = entries_[at].next) visit(entries_[at].debug);
  }

  /// Says, just before `position`, that what `declaration` is about has `value`. With none, that it is lost.
  Value describe(Value declaration, Value position, Value value, Ids path = {});
  /// Whether `position` lies in the call that the declared variable belongs to.
  bool is_alive_at(Value declaration, Value position) const;

  /// For an OpStore or OpCopyMemory, where the caller sees to the declarations.
  void describe_write(Value write);
  /// Takes all the writes to some variables, whose declarations then give way to values.
  void describe_writes(std::span<const Value> writes);

  /// The DebugValues so far.
  std::span<const Value> made() const { return made_; }

 private:
  struct Entry {
    Value debug;
    uint32_t next;
  };

  bool says_the_same(Value a, Value b) const;
  LocationId location_for(Value declaration, Value position);

  Module& module_;
  ValueMap<uint32_t> first_;
  Vector<Entry> entries_;       // a list ends at index 0
  Vector<Value> declarations_;  // all, even those without an entry
  Vector<Value> made_;
  Vector<Value> path_;
};

/// For stores that are about to go, to locals that stay and whose address does not escape. Their memory will be out of
/// date, so a debugger is told of each write instead.
void describe_outdated_locals(Function& function, std::span<const Value> stores);

}  // namespace hone
