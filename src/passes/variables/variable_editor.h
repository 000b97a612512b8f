// Puts new variables in the place of surveyed ones, and keeps the entry points' lists of globals complete.
#pragma once

#include "analysis/module_variables.h"

namespace hone {

class VariableEditor {
 public:
  VariableEditor(Module& module, const ModuleVariables& variables)
      : module_(module), variables_(variables), uses_(module.arena()) {}

  Function& function_of(Value instruction) const { return *module_.block(instruction)->function; }

  Value add_global(Type type, spv::StorageClass storage, Value initializer);
  /// A variable that lives where `model` does, with its precision and decorations.
  Value add_beside(const SurveyedVariable& model, Type type, Value initializer);

  /// A pointer to the `type` that `indices` lead to in `variable`, made just before `access`.
  Value pointer(Value access, Value variable, Ids indices, Type type);

  /// Turns an OpCopyMemory into a store, and returns the load that it now follows.
  Value lower_copy(Value copy);

  /// For variables that will be retired, while their writes are as they were: says in DebugValues what those store.
  /// A loaded aggregate counts as lost, since the load may be about to change.
  void describe_writes(std::span<const SurveyedVariable* const> retiring);
  /// The same for a variable that holds one constant whenever it is read.
  void describe_constant(const SurveyedVariable& variable, Value contents);

  /// Removes a variable whose reads and writes have gone elsewhere, with its chains and debug instructions. A global
  /// is left for `remove_unused_globals`, which knows what the caller wants kept.
  void retire(const SurveyedVariable& variable);

  /// From SPIR-V 1.4, lists each global that `pointer` was given in the entry points that now reach it.
  void finish();

 private:
  struct GlobalUse {
    uint32_t function;
    uint32_t order;
    Value global;
  };

  void extend_interface(Value entry_point, Vector<const Function*> pending);

  Module& module_;
  const ModuleVariables& variables_;
  Vector<GlobalUse> uses_;
};

/// Gives `to` the names of `from`, and none of its decorations.
void copy_names(Module& module, Value from, Value to);

}  // namespace hone
