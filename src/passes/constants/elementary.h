// The trigonometric, hyperbolic and exponential functions of GLSL.std.450, with the same bits on every host.
#pragma once

#include <optional>

#include "grammar/grammar.h"

namespace hone {

/// Good to some 40 bits, for finite operands of at most 32. None for another opcode, and outside the function's domain.
std::optional<double> elementary_function(Op op, double x, double y);

}  // namespace hone
