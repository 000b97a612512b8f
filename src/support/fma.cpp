#include "support/fma.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <utility>

namespace hone {
namespace {

constexpr int significand_bits = 53;
constexpr int least_exponent = -1074;

struct Bits128 {
  uint64_t high = 0;
  uint64_t low = 0;

  auto operator<=>(const Bits128&) const = default;
  Bits128 operator+(Bits128 other) const { return {high + other.high + (low + other.low < low), low + other.low}; }
  Bits128 operator-(Bits128 other) const { return {high - other.high - (low < other.low), low - other.low}; }

  /// The lowest bit then says whether any one was shifted out, which is all that rounding needs to know.
  Bits128 shifted_right(int count) const {
    Bits128 bits = *this;
    for (count = std::min(count, 128); count > 0; --count) {
      bits = {bits.high >> 1, bits.high << 63 | bits.low >> 1 | (bits.low & 1)};
    }
    return bits;
  }
};

/// Stands for bits * 2^exponent.
struct Term {
  bool is_negative = false;
  Bits128 bits{};
  int exponent = 0;
};

/// Leaves the top bit free for a carry, and at least 21 zeros at the bottom for what cancels.
Term product_of(double a, double b) {
  int a_exponent = 0;
  int b_exponent = 0;
  const auto x = static_cast<uint64_t>(std::ldexp(std::frexp(std::fabs(a), &a_exponent), 64));
  const auto y = static_cast<uint64_t>(std::ldexp(std::frexp(std::fabs(b), &b_exponent), 63));
  const auto halves = [](uint64_t word) { return Bits128{word >> 32, word & 0xFFFFFFFF}; };
  const auto in_the_middle = [](uint64_t word) { return Bits128{word >> 32, word << 32}; };
  const Bits128 p = halves(x);
  const Bits128 q = halves(y);
  return {std::signbit(a) != std::signbit(b),
          Bits128{p.high * q.high, p.low * q.low} + in_the_middle(p.high * q.low) + in_the_middle(p.low * q.high),
          a_exponent + b_exponent - 127};
}

Term sum_of(Term x, Term y) {
  const int exponent = std::max(x.exponent, y.exponent);
  x.bits = x.bits.shifted_right(exponent - x.exponent);
  y.bits = y.bits.shifted_right(exponent - y.exponent);
  if (x.bits < y.bits) std::swap(x, y);
  return {x.is_negative, x.is_negative == y.is_negative ? x.bits + y.bits : x.bits - y.bits, exponent};
}

double nearest_double(Term term) {
  if (term.bits == Bits128{}) return 0;
  for (; term.bits.high >> 63 == 0; --term.exponent) term.bits = term.bits + term.bits;
  const int dropped = std::max(128 - significand_bits, least_exponent - term.exponent);
  const uint64_t quarters = term.bits.shifted_right(dropped - 2).low;
  const uint64_t is_odd = quarters >> 2 & 1;
  const uint64_t significand = (quarters + 1 + is_odd) >> 2;
  const double magnitude = std::ldexp(static_cast<double>(significand), term.exponent + dropped);
  return term.is_negative ? -magnitude : magnitude;
}

}  // namespace

double software_fma(double a, double b, double c) {
  if (a == 0 || b == 0 || !std::isfinite(a) || !std::isfinite(b)) return a * b + c;
  if (!std::isfinite(c)) return c;
  return c == 0 ? a * b : nearest_double(sum_of(product_of(a, b), product_of(c, 1)));
}

}  // namespace hone
