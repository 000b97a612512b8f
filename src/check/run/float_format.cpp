#include "check/run/float_format.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hone::check {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct Shape {
  int mantissa;
  int min_exponent;  // of a normal value
  double largest;
};

constexpr Shape shape_of(Scalar format) {
  switch (format) {
    case Scalar::E4M3: return {3, -6, 448};
    case Scalar::E5M2: return {2, -14, 57344};
    case Scalar::BF16: return {7, -126, 0x1.FEp127};
    case Scalar::F16: return {10, -14, 65504};
    case Scalar::F32: return {23, -126, std::numeric_limits<float>::max()};
    default: return {52, -1022, std::numeric_limits<double>::max()};
  }
}

double power_of_two(int exponent) {
  return exponent < -1022 ? std::ldexp(1.0, exponent)
                          : std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

int exponent_of(double value, const Shape& shape) {
  return std::max(static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7FF) - 1023, shape.min_exponent);
}

/// Whether the mode rounds values of this sign away from zero.
bool rounds_outwards(FPRoundingMode mode, bool negative) {
  return mode == (negative ? FPRoundingMode::RTN : FPRoundingMode::RTP);
}

}  // namespace

double smallest_normal(Scalar format) { return power_of_two(shape_of(format).min_exponent); }
double largest_finite(Scalar format) { return shape_of(format).largest; }
int mantissa_bits(Scalar format) { return shape_of(format).mantissa; }

double unit_in_last_place(double magnitude, Scalar format) {
  const Shape shape = shape_of(format);
  return power_of_two(exponent_of(magnitude, shape) - shape.mantissa);
}

double round_float(double value, Scalar format, FPRoundingMode mode, double residue) {
  if (!std::isfinite(value)) return format == Scalar::E4M3 ? not_a_number : value;
  const bool negative = std::signbit(value);
  const double excess = negative ? -residue : residue;
  double magnitude = std::abs(value);
  const double unit = unit_in_last_place(magnitude, format);
  const double units = magnitude / unit;
  const auto below = static_cast<uint64_t>(units);
  const double part = units - static_cast<double>(below);

  bool up = false;
  if (mode == FPRoundingMode::RTE) {
    up = part > 0.5 || (part == 0.5 && (excess > 0 || (excess == 0 && below % 2 == 1)));
  } else if (rounds_outwards(mode, negative)) {
    up = part > 0 || excess > 0;
  } else if (part == 0 && excess < 0 && magnitude > 0) {
    magnitude -= unit_in_last_place(std::nextafter(magnitude, 0), format);
    return std::copysign(std::min(magnitude, largest_finite(format)), value);
  }
  magnitude = static_cast<double>(below + (up ? 1 : 0)) * unit;
  if (magnitude > largest_finite(format)) {
    const bool overflows = mode == FPRoundingMode::RTE || rounds_outwards(mode, negative);
    if (overflows && format == Scalar::E4M3) return not_a_number;
    magnitude = overflows ? infinity : largest_finite(format);
  }
  return std::copysign(magnitude, value);
}

double decode_narrow_float(uint64_t bits, Scalar format) {
  if (!is_float(format)) return 0;
  const Shape shape = shape_of(format);
  const uint64_t sign = sign_bit(bit_width(format));
  const uint64_t mantissa = bits & low_bits(shape.mantissa);
  const auto exponent = static_cast<int>((bits & (sign - 1)) >> shape.mantissa);
  const uint64_t units = exponent == 0 ? mantissa : mantissa | uint64_t{1} << shape.mantissa;
  double magnitude =
      static_cast<double>(units) * power_of_two(std::max(exponent, 1) - 1 + shape.min_exponent - shape.mantissa);
  if (magnitude > shape.largest) magnitude = mantissa == 0 ? infinity : not_a_number;
  return (bits & sign) != 0 ? -magnitude : magnitude;
}

uint64_t encode_narrow_float(double value, Scalar format) {
  if (!is_float(format)) return 0;
  const Shape shape = shape_of(format);
  const uint64_t all_but_sign = sign_bit(bit_width(format)) - 1;
  const uint64_t sign = std::signbit(value) ? all_but_sign + 1 : 0;
  const double magnitude = std::abs(round_float(value, format));
  if (std::isnan(magnitude))
    return sign | (format == Scalar::E4M3 ? all_but_sign : all_but_sign & ~low_bits(shape.mantissa - 1));
  if (std::isinf(magnitude)) return sign | (all_but_sign & ~low_bits(shape.mantissa));
  // A normal value's leading one carries into the exponent field.
  const int exponent = exponent_of(magnitude, shape);
  const auto units = static_cast<uint64_t>(magnitude * power_of_two(shape.mantissa - exponent));
  return sign | ((static_cast<uint64_t>(exponent - shape.min_exponent) << shape.mantissa) + units);
}

}  // namespace hone::check
