// Puts new resource variables in the place of old ones, everywhere but in code.
#pragma once

#include "ir/users.h"
#include "passes/passes.h"

namespace hone::descriptors {

class ResourceEditor {
 public:
  explicit ResourceEditor(Module& module);

  Module& module() const { return module_; }

  /// An array, sampler, sampled image or function type: the module's own, if it has one.
  Type type(Op op, Ids operands);
  /// A run-time array if there is no `length`.
  Type array_of(Type element, Value length);
  /// The arrays of `shape` around another element.
  Type reshape(Type shape, Type element);
  Type pointer_to(spv::StorageClass storage, Type type);

  /// A variable with the storage class, name and decorations of `model`.
  Value add_variable(Value model, Type type);

  /// Has `finish` remove the variable. By then no code may name it.
  void retire(Value variable);
  /// The entry points that list `retired` will list `successor`.
  void add_successor(Value retired, Value successor) { successors_.add(retired, successor); }
  /// Says that one variable holds all that `retired` did, and so takes its place in decorations and debug information.
  void set_heir(Value retired, Value heir) { heirs_.set(retired, heir); }

  /// Removes the retired variables, and with them the types that are left without a use.
  void finish(Preserve preserve);

 private:
  Type& slot(Op op, Ids operands);
  void update_entry_point(Value entry_point);
  void pass_to_heirs();

  Module& module_;
  HashTable<Type> types_;
  Vector<Value> retired_;
  Users successors_;
  ValueMap<Value> heirs_;
  uint32_t variable_count_ = 0;
};

}  // namespace hone::descriptors
