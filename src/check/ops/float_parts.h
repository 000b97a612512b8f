// Float functions with two results. The second is returned in a struct or stored through a pointer.
#pragma once

#include "check/run/float_unit.h"

namespace hone::check {

struct FloatParts {
  Cell first;
  Cell second;
};

/// Modf, Frexp and their kin. Only OpenCL's remquo reads `divisor`.
FloatParts split_float(Op op, const FloatUnit& unit, Cell value, Cell divisor, Scalar second);

}  // namespace hone::check
