// Moves each access of a resource that is chosen at run time into a branch for each candidate.
#pragma once

#include "ir/builder.h"

namespace hone {

/// A choice is a derivation whose result is one of a few references, as an integer decides.
class Choices {
 public:
  /// That integer, or none if `value` is no choice.
  virtual Value selector(Value value) const = 0;
  /// Adds the values that the selector can have. With none, no access may ever run.
  virtual void list_cases(Value choice, Vector<uint32_t>& cases) = 0;
  /// The reference in one case. It is made where the case may not hold if there is a `guard`, which then tells.
  virtual Value make(Value choice, uint32_t which, Value guard, Builder& builder) = 0;

 protected:
  ~Choices() = default;
};

/// Leaves no choice, and nothing that was derived from one. Throws an `InputError` if an access cannot move.
void branch_on_choices(Function& function, Choices& choices);

/// Whether an access has to run for a whole quad at once.
bool needs_whole_quad(const Module& module, Value access);
/// Makes a sample take as operands the derivatives that it would work out itself. Returns false if it cannot.
bool make_gradients_explicit(Function& function, Value sample);

}  // namespace hone
