// What the module and each instruction allow an optimizer to do with floats.
#pragma once

#include <algorithm>
#include <array>

#include "ir/instruction.h"

namespace hone {

class Module;

/// A rewrite that needs none of these gives the same bits as before, but for the sign and payload of a NaN.
enum class Freedom : uint8_t {
  IgnoreNan,       // no operand or result is a NaN
  IgnoreInf,       // nor an infinity
  IgnoreZeroSign,  // the two zeros are the same
  IgnoreFlush,     // a denormal need not be flushed to zero
  RoundToNearest,  // not a liberty, but a fact that some rewrites need
  Reciprocal,      // x / y may be x * (1 / y)
  Contract,        // a product and a sum may round once
  Reassociate,     // sums and products may be regrouped
  Approximate,     // any identity of the real numbers holds
};

using Freedoms = EnumSet<Freedom, uint16_t>;

/// With `Unknown`, entry points disagree or ask for something else: only an exact result is sure.
enum class Rounding : uint8_t { Nearest, TowardZero, Unknown };
/// With `Either`, the device chooses. With `Unknown`, entry points disagree.
enum class Denormals : uint8_t { Either, Preserved, Flushed, Unknown };

/// What holds for the floats of one width in every entry point, so also in a function that several share.
struct FloatMode {
  Rounding rounding = Rounding::Nearest;
  Denormals denormals = Denormals::Either;
  Freedoms allowed;  // to an instruction without decorations
  Freedoms ceiling;  // to any instruction
};

struct FloatModes {
  std::array<FloatMode, 3> by_width;

  /// For 16, 32 or 64 bits.
  const FloatMode& operator[](unsigned width) const { return by_width[std::min(width / 32, 2U)]; }
};

/// Reads the modes from the entry points. With `strict`, no instruction has any liberty.
FloatModes find_float_modes(const Module& module, bool strict);

/// What an instruction that takes or gives floats of `width` bits allows.
Freedoms freedoms(const Module& module, Value value, unsigned width);

}  // namespace hone
