// Chooses the instructions of a function that are to work on 16-bit floats.
#pragma once

#include "ir/function.h"

namespace hone {

/// The bits of the 16-bit float nearest to a 32-bit one.
uint64_t nearest_half(uint64_t single);

/// The arithmetic that is decorated RelaxedPrecision, and what can join it at no further loss of precision: moves
/// of components that are rounded before or after anyway, and comparisons of such values. In the order of the code.
Vector<Value> choose_half_instructions(const Function& function);

}  // namespace hone
