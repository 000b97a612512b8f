// The float formats, from 8 to 64 bits. A double holds any of their values exactly.
#pragma once

#include <bit>
#include <cstdint>

#include "check/spirv.h"
#include "check/value.h"

namespace hone::check {

double decode_narrow_float(uint64_t bits, Scalar format);
uint64_t encode_narrow_float(double value, Scalar format);

inline double decode_float(uint64_t bits, Scalar format) {
  if (format == Scalar::F32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return format == Scalar::F64 ? std::bit_cast<double>(bits) : decode_narrow_float(bits, format);
}

/// Rounds to nearest.
inline uint64_t encode_float(double value, Scalar format) {
  if (format == Scalar::F32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return format == Scalar::F64 ? std::bit_cast<uint64_t>(value) : encode_narrow_float(value, format);
}

/// Rounds `value + residue`, where `residue` is what an operation on doubles lost. Only its sign matters.
double round_float(double value, Scalar format, FPRoundingMode mode = FPRoundingMode::RTE, double residue = 0);

/// The distance between neighbouring values of this magnitude.
double unit_in_last_place(double magnitude, Scalar format);
double smallest_normal(Scalar format);
double largest_finite(Scalar format);
/// Stored bits, without the leading one.
int mantissa_bits(Scalar format);

}  // namespace hone::check
