// With VariablePointersStorageBuffer alone, a pointer into a storage buffer may be held, but each variable pointer is
// confined to one buffer. So whether one is legal depends on where it comes from, and not only on its type.
#pragma once

#include "ir/function.h"
#include "ir/value_map.h"

namespace hone {

inline bool confines_variable_pointers(const Module& module) {
  return module.has(Feature::VariableBufferPointers) && !module.has(Feature::VariableWorkgroupPointers);
}

/// The variable pointers that may lead into more than one buffer, and the composite values with a pointer into any,
/// which the capability does not allow either. There are none where pointers are not confined.
class BufferChoices {
 public:
  /// Follows pointers through the calls between all functions.
  explicit BufferChoices(Module& module);
  /// Knows nothing of what parameters and calls bring in.
  explicit BufferChoices(Function& function);

  /// The first such value, if there is one.
  Value first() const { return first_; }
  /// Whether a value, variable, parameter or function (for its result) has to go for such a value to go. It must be
  /// older than this object.
  bool involves(Value value) const { return involved_.contains(value); }
  /// Whether one that is involved is compared. A null pointer then has a meaning, which a tag would lose.
  bool is_compared() const { return is_compared_; }

 private:
  BufferChoices(Module& module, Function* only);

  ValueSet involved_;
  Value first_{};
  bool is_compared_ = false;
};

}  // namespace hone
