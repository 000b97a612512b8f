// Sorts instructions into classes that compute the same, wherever they are.
#pragma once

#include <optional>

#include "analysis/dominance.h"
#include "ir/value_map.h"

namespace hone {

/// Instructions are compared by the classes of their operands, so the classes stay right while values merge. The phi
/// of an if counts as a choice by the if's condition, which makes two whole ifs comparable.
class EqualWork {
 public:
  EqualWork(Function& function, const Dominance& tree);

  /// Whether another instruction can ever be in the class of this one, other than one that it dominates.
  bool can_classify(Value value, const Block* block) const;

  /// The place for the last member of the class, which is empty for a new class and good until the next call.
  Value& find(Value value);
  /// Adds to the class that `find` gave.
  void add(Value value, Value last);

  /// Whether two members of a class also have the same decorations, and so have all that they are computed from.
  bool are_alike(Value a, Value b) const { return !deviates_.contains(a) && !deviates_.contains(b); }
  /// For a member that has taken on the flags of another.
  void note_new_flags(Value value) {
    deviates_.insert(value);
    deviates_.insert(first_[value]);
  }

  /// Whether two members have the very same operands and decorations, flags aside.
  bool can_stand_in(Value a, Value b) const;

 private:
  /// The condition, and the values if it is true and false.
  using Choice = std::array<Value, 3>;

  Value first_of(Value value) const { return first_[value] ? first_[value] : value; }
  std::optional<Choice> choice_of(Value phi) const;
  bool is_same_work(Value a, Value b) const;

  const Function& function_;
  const Module& module_;
  const Dominance& tree_;
  HashTable<Value> table_;
  ValueMap<Value> first_;
  ValueSet deviates_;  // from the first of its class
};

}  // namespace hone
