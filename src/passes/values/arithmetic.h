// Scalar operations on known bits, with the same result on every host.
#pragma once

#include <optional>
#include <span>

#include "grammar/grammar.h"

namespace hone {

struct Scalar {
  uint64_t bits;   // zero-extended
  unsigned width;  // 1 for a boolean
};

/// Integer and boolean operations. Declines those that it does not know, and operands for which the result is
/// undefined.
std::optional<uint64_t> evaluate_integer(Op op, std::span<const Scalar> operands);

/// Operations that take or give IEEE floats of 16, 32 or 64 bits, rounded to nearest even. It declines wherever an
/// infinity, a NaN or a denormal would be involved, since what those do depends on modes and on the device. Unless
/// `rounds_to_nearest`, it also declines all that rounds.
std::optional<uint64_t> evaluate_float(Op op, std::span<const Scalar> operands, unsigned result_width,
                                       bool rounds_to_nearest);

/// The bits of 1.0.
uint64_t float_one(unsigned width);

}  // namespace hone
