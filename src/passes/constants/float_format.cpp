// Of the C library only the functions that are exact are used, so the results are the same on every host.
#include "passes/constants/float_format.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "ir/constants.h"

namespace hone {
namespace {

constexpr double float_infinity = std::numeric_limits<double>::infinity();

/// Whether a mode that always goes one way makes a number of this sign greater.
bool rounds_up(spv::FPRoundingMode mode, double value) {
  return mode == spv::FPRoundingMode::RTP || (mode == spv::FPRoundingMode::RTZ && value < 0);
}

}  // namespace

FloatFormat::FloatFormat(unsigned width) : width_(width) {
  if (width == 64) return;
  fraction_bits_ = width == 16 ? 10 : 23;
  bias_ = width == 16 ? 15 : 127;
}

bool FloatFormat::is_denormal(uint64_t bits) const {
  const uint64_t magnitude = low_bits(bits, width_ - 1);
  return magnitude != 0 && magnitude >> fraction_bits_ == 0;
}

double FloatFormat::decode(uint64_t bits) const {
  if (width_ == 64) return std::bit_cast<double>(bits);
  const auto exponent = static_cast<int>(low_bits(bits, width_ - 1) >> fraction_bits_);
  const uint64_t fraction = low_bits(bits, static_cast<unsigned>(fraction_bits_));
  const double sign = is_negative(bits) ? -1 : 1;
  if (exponent > 2 * bias_) return fraction == 0 ? sign * float_infinity : std::numeric_limits<double>::quiet_NaN();
  const uint64_t significand = exponent == 0 ? fraction : fraction | uint64_t{1} << fraction_bits_;
  const auto unit = static_cast<uint64_t>(std::max(exponent, 1) - bias_ - fraction_bits_ + 1023) << 52;
  return sign * static_cast<double>(significand) * std::bit_cast<double>(unit);
}

uint64_t FloatFormat::encode(double value) const {
  const uint64_t infinite = static_cast<uint64_t>(2 * bias_ + 1) << fraction_bits_;
  if (std::isnan(value)) return infinite | uint64_t{1} << (fraction_bits_ - 1);
  if (width_ == 64) return std::bit_cast<uint64_t>(value);
  const uint64_t sign = std::signbit(value) ? uint64_t{1} << ((width_ - 1) % 64) : 0;
  if (value == 0 || std::isinf(value)) return value == 0 ? sign : sign | infinite;
  const int exponent = std::max(std::ilogb(value), least_exponent());
  const auto significand = static_cast<uint64_t>(std::ldexp(std::fabs(value), fraction_bits_ - exponent));
  // A normal number's leading bit carries into the exponent.
  return sign | ((static_cast<uint64_t>(exponent - least_exponent()) << fraction_bits_) + significand);
}

double FloatFormat::round(double value, double residue, spv::FPRoundingMode mode) const {
  if (value == 0) return value;
  const bool is_nearest = mode == spv::FPRoundingMode::RTE;
  const auto toward_residue = [&] { return std::nextafter(value, std::copysign(float_infinity, residue)); };
  if (width_ == 64)
    return residue != 0 && !is_nearest && rounds_up(mode, value) == (residue > 0) ? toward_residue() : value;

  // Of the two doubles around the number, the odd one is never a value of a narrower format, nor a tie between two.
  if (residue != 0 && std::bit_cast<uint64_t>(value) % 2 == 0) value = toward_residue();
  const int last_place = std::max(std::ilogb(value), least_exponent()) - fraction_bits_;
  const double rounded = std::ldexp(round_to_integer(std::ldexp(value, -last_place), mode), last_place);
  const double largest = std::ldexp(2 - std::ldexp(1, -fraction_bits_), greatest_exponent());
  if (std::fabs(rounded) <= largest) return rounded;
  return std::copysign(is_nearest || rounds_up(mode, value) == (value > 0) ? float_infinity : largest, value);
}

double round_to_integer(double value, spv::FPRoundingMode mode) {
  if (mode != spv::FPRoundingMode::RTE) return rounds_up(mode, value) ? std::ceil(value) : std::floor(value);
  const bool is_tie = std::fabs(value - std::trunc(value)) == 0.5;
  return is_tie ? 2 * std::round(value / 2) : std::round(value);
}

std::optional<double> round_either_way(double value) {
  const double away_from_zero = std::round(value);
  return away_from_zero == round_to_integer(value, spv::FPRoundingMode::RTE) ? std::optional(away_from_zero)
                                                                             : std::nullopt;
}

}  // namespace hone
