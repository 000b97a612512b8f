// What fold_identities.cpp needs to know about floats.
#pragma once

#include "passes/constants/float_format.h"

namespace hone {

/// The bits of 1.0.
inline uint64_t float_one(unsigned width) { return FloatFormat(width).encode(1.0); }

}  // namespace hone
