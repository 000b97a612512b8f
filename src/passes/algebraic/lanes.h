// Types and constants as the rules see them: a shape, and a number in each lane.
#pragma once

#include <optional>

#include "ir/module.h"
#include "passes/algebraic/rule_table.h"

namespace hone::algebra {

inline constexpr unsigned max_lanes = 16;

inline Kind kind_of(Shape shape) { return static_cast<Kind>(shape[0]); }
inline unsigned width_of(Shape shape) { return shape[1]; }
inline unsigned rows_of(Shape shape) { return shape[2]; }
inline unsigned columns_of(Shape shape) { return shape[3]; }

/// Of the kind `Other` unless the type is a number or a truth value to compute with, or a vector or matrix of them.
Shape shape_of(const Module& module, Type type);

/// The bits in one lane of a constant. A scalar stands for every lane.
std::optional<uint64_t> lane_bits(const Module& module, Value constant, unsigned lane);

/// A float that is zero or normal, from its bits.
std::optional<double> ordinary_float(uint64_t bits, unsigned width);

/// The bits that a number of the rules' tables has in a lane. None for a float that is not zero or normal there.
std::optional<uint64_t> bits_in_lane(uint64_t number, Shape shape);

/// `Zero`, `One`, `MinusOne` or `OtherConstant`.
Key constant_key(const Module& module, const Inst& constant);

}  // namespace hone::algebra
