// With VariablePointers or VariablePointersStorageBuffer, a pointer into a buffer may be held, but not in a composite
// value. With the latter alone, each variable pointer is also confined to one buffer. So whether one is legal depends
// on where it comes from, and not only on its type.
#pragma once

#include "passes/legalize/references.h"

namespace hone {

/// The composite values with a pointer into a buffer or into workgroup memory, and the confined pointers that may lead
/// into more than one buffer. There are none without variable pointers.
class BufferChoices {
 public:
  /// Follows pointers through the calls between all functions.
  explicit BufferChoices(Module& module);
  /// Knows nothing of what parameters and calls bring in. For `types`, buffer pointers must be references.
  BufferChoices(Function& function, ReferenceTypes& types);

  /// The first such value, if there is one.
  Value first() const { return first_; }
  /// Whether a value, variable, parameter or function (for its result) has to go for such a value to go.
  bool involves(Value value) const { return involved_.contains(value); }
  /// Whether one that is involved is compared. A null pointer then has a meaning, which a tag would lose.
  bool is_compared() const { return is_compared_; }

 private:
  void find(std::span<Function* const> functions, ReferenceTypes& types);

  ValueSet involved_;
  Value first_{};
  bool is_compared_ = false;
};

}  // namespace hone
