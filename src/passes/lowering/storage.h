// Keeps values in local variables, for the passes that take code out of SSA form.
#pragma once

#include "ir/builder.h"
#include "ir/value_map.h"

namespace hone {

class Storage {
 public:
  explicit Storage(Function& function) : function_(function), module_(function.module()), plain_types_(module_) {}

  /// Logical pointers and handles, for example, have to stay values.
  bool can_hold(Value value) const;

  /// A variable with the type and the precision of `value`.
  Value add_variable_for(Value value);
  /// Reads `value` back from a variable, with its precision and its NonUniform.
  Value load(Value position, Value variable, Value value);
  void store(Value position, Value variable, Value value);

  /// Where the last stores of a block go.
  Value end_of(const Block* block) const;

 private:
  Type plain_type(Type type);
  Type copy_without_layout(Type type);

  Function& function_;
  Module& module_;
  ValueMap<Type> plain_types_;
};

}  // namespace hone
