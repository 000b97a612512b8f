// A constant scalar, vector or matrix as plain bits.
#pragma once

#include <array>
#include <optional>

#include "ir/module.h"

namespace hone {

struct Scalar {
  uint64_t bits;   // zero-extended
  unsigned width;  // 1 for a boolean
};

struct Numbers {
  static constexpr uint32_t capacity = 16;

  bool is_float = false;  // and then of an IEEE format
  unsigned width = 32;
  uint32_t rows = 1;
  uint32_t columns = 1;
  std::array<uint64_t, capacity> bits{};  // column after column

  uint32_t count() const { return rows * columns; }
  /// A scalar stands for each component of a vector.
  Scalar operator[](uint32_t index) const { return {bits[count() == 1 ? 0 : index], width}; }
};

/// Gives new `numbers` the shape of `type`. Fails for other types, and for those that can have no constants.
bool take_shape(Numbers& numbers, const Module& module, Type type);
/// Fails unless all of `constant` is known.
bool read_numbers(Numbers& numbers, const Module& module, Value constant);
/// `numbers` has the shape of `type`.
Value make_constant(Module& module, Type type, const Numbers& numbers);

}  // namespace hone
