// Declares the local that takes the place of a Private variable.
//
// DebugDeclare and DebugValue can name only a DebugLocalVariable, so the DebugGlobalVariable gets a twin of that kind,
// in the same scope.
#pragma once

#include "ir/function.h"
#include "ir/value_map.h"

namespace hone {

class LocalizedDeclarations {
 public:
  /// Only for a module that `can_describe_values`.
  explicit LocalizedDeclarations(Module& module);

  void declare(Function& function, Value global, Value local);

 private:
  Value local_twin(const Inst& global);

  Module& module_;
  ValueMap<Value> descriptions_;  // of each global: its DebugGlobalVariable, or the twin once that is made
  const Function* function_ = nullptr;
  Value start_{};  // of that function's body
  LocationId location_ = 0;
};

}  // namespace hone
