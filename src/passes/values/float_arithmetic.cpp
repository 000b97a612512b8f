// Everything is computed in double and then rounded to the result's width. For the basic operations that gives the
// correctly rounded result, because a double has more than twice the digits of the narrower formats.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "ir/constants.h"
#include "passes/values/arithmetic.h"

namespace hone {
namespace {

using Bits = std::optional<uint64_t>;

struct Format {
  int fraction_bits;
  int bias;

  explicit Format(unsigned width)
      : fraction_bits(width == 16   ? 10
                      : width == 32 ? 23
                                    : 52),
        bias(width == 16   ? 15
             : width == 32 ? 127
                           : 1023) {}
};

bool is_ieee_width(unsigned width) { return width == 16 || width == 32 || width == 64; }

/// The value of a zero or a normal number.
std::optional<double> decode(Scalar x) {
  if (!is_ieee_width(x.width)) return std::nullopt;
  const Format format(x.width);
  const uint64_t magnitude = low_bits(x.bits, x.width - 1);
  const double sign = magnitude == x.bits ? 1.0 : -1.0;
  if (magnitude == 0) return sign * 0.0;
  const auto exponent = static_cast<int>(magnitude >> format.fraction_bits);
  if (exponent == 0 || exponent > 2 * format.bias) return std::nullopt;
  const uint64_t significand = low_bits(magnitude, format.fraction_bits) | uint64_t{1} << format.fraction_bits;
  return sign * std::ldexp(static_cast<double>(significand), exponent - format.bias - format.fraction_bits);
}

/// The nearest number of the format, if that is normal or `x` is zero.
Bits encode(double x, unsigned width) {
  if (!is_ieee_width(width) || !std::isfinite(x)) return std::nullopt;
  const auto bits = std::bit_cast<uint64_t>(x);
  const uint64_t sign = bits >> 63 << (width - 1);
  uint64_t magnitude = low_bits(bits, 63);
  if (magnitude == 0) return sign;

  const Format format(width);
  const Format wide(64);
  // Rounding the exponent and the fraction as one number lets a carry run into the exponent.
  if (const int dropped = wide.fraction_bits - format.fraction_bits; dropped != 0) {
    magnitude = (magnitude + (uint64_t{1} << (dropped - 1)) - 1 + (magnitude >> dropped & 1)) >> dropped;
  }
  const int exponent = static_cast<int>(magnitude >> format.fraction_bits) - wide.bias + format.bias;
  const bool was_denormal = static_cast<int>(low_bits(bits, 63) >> wide.fraction_bits) - wide.bias + format.bias <= 0;
  if (was_denormal || exponent > 2 * format.bias) return std::nullopt;
  return sign | static_cast<uint64_t>(exponent) << format.fraction_bits | low_bits(magnitude, format.fraction_bits);
}

Bits from_integer(Scalar x, bool is_signed, unsigned width) {
  constexpr double exact_below = 9007199254740992.0;  // 2^53: beyond it, the way through double would round twice
  const double value = is_signed ? static_cast<double>(sign_extend(x.bits, x.width)) : static_cast<double>(x.bits);
  return std::fabs(value) < exact_below ? encode(value, width) : std::nullopt;
}

Bits to_integer(double x, bool is_signed, unsigned width) {
  const double whole = std::trunc(x);
  const double limit = std::ldexp(1.0, static_cast<int>(width) - (is_signed ? 1 : 0));
  if (whole >= limit || whole < (is_signed ? -limit : 0.0)) return std::nullopt;
  return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(whole)) : static_cast<uint64_t>(whole);
}

// No operand is a NaN, so the ordered and unordered forms agree.
Bits compare(Op op, double a, double b) {
  switch (op) {
    case Op::FOrdEqual:
    case Op::FUnordEqual: return a == b;
    case Op::FOrdNotEqual:
    case Op::FUnordNotEqual: return a != b;
    case Op::FOrdLessThan:
    case Op::FUnordLessThan: return a < b;
    case Op::FOrdLessThanEqual:
    case Op::FUnordLessThanEqual: return a <= b;
    case Op::FOrdGreaterThan:
    case Op::FUnordGreaterThan: return a > b;
    case Op::FOrdGreaterThanEqual:
    case Op::FUnordGreaterThanEqual: return a >= b;
    default: return std::nullopt;
  }
}

bool are_opposite_zeros(double a, double b) { return a == b && std::signbit(a) != std::signbit(b); }

std::optional<double> without_rounding(Op op, double a, double b, double c) {
  switch (op) {
    case Op::FNegate: return -a;
    case Op::GlslFAbs: return std::fabs(a);
    case Op::GlslFloor: return std::floor(a);
    case Op::GlslCeil: return std::ceil(a);
    case Op::GlslTrunc: return std::trunc(a);
    case Op::GlslStep: return b < a ? 0.0 : 1.0;
    case Op::GlslFMin: return are_opposite_zeros(a, b) ? std::nullopt : std::optional(std::min(a, b));
    case Op::GlslFMax: return are_opposite_zeros(a, b) ? std::nullopt : std::optional(std::max(a, b));
    case Op::GlslFClamp:
      if (b > c || are_opposite_zeros(a, b) || are_opposite_zeros(a, c) || are_opposite_zeros(b, c))
        return std::nullopt;
      return std::clamp(a, b, c);
    default: return std::nullopt;
  }
}

std::optional<double> with_rounding(Op op, double a, double b) {
  // A host that flushes denormals would turn a tiny result into zero unnoticed.
  const auto unless_underflow = [](double result, bool is_zero) {
    return (result == 0.0) == is_zero ? std::optional(result) : std::nullopt;
  };
  switch (op) {
    case Op::FConvert: return a;
    case Op::FAdd: return unless_underflow(a + b, a == -b);
    case Op::FSub: return unless_underflow(a - b, a == b);
    case Op::FMul:
    case Op::VectorTimesScalar: return unless_underflow(a * b, a == 0.0 || b == 0.0);
    case Op::FDiv: return b != 0.0 ? unless_underflow(a / b, a == 0.0) : std::nullopt;
    case Op::GlslSqrt: return a >= 0.0 ? std::optional(std::sqrt(a)) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<uint64_t> evaluate_float(Op op, std::span<const Scalar> operands, unsigned result_width,
                                       bool rounds_to_nearest) {
  if (op == Op::ConvertSToF || op == Op::ConvertUToF) {
    return rounds_to_nearest ? from_integer(operands[0], op == Op::ConvertSToF, result_width) : std::nullopt;
  }
  std::array<double, 3> x{};
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::optional<double> value = decode(operands[i]);
    if (!value) return std::nullopt;
    x.at(i) = *value;
  }
  if (op == Op::ConvertFToS || op == Op::ConvertFToU) return to_integer(x[0], op == Op::ConvertFToS, result_width);
  if (const Bits truth = compare(op, x[0], x[1])) return truth;
  std::optional<double> result = without_rounding(op, x[0], x[1], x[2]);
  if (!result && rounds_to_nearest) result = with_rounding(op, x[0], x[1]);
  return result ? encode(*result, result_width) : std::nullopt;
}

uint64_t float_one(unsigned width) {
  const Format format(width);
  return static_cast<uint64_t>(format.bias) << format.fraction_bits;
}

}  // namespace hone
