// The elementary functions, from their power series. Each C library rounds these in its own way, so only the operations
// that IEEE 754 pins down are used. A double leaves some twenty bits to spare, and plain series need no tables.
#include "passes/constants/elementary.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hone {
namespace series {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;
using std::numbers::pi;

/// Enough for each series within the range that its callers reduce to.
constexpr int terms = 14;

/// Beyond this the reduction of an angle is inexact, and a device's own result is noise.
constexpr double greatest_angle = 0x1p20;

/// e^x - 1 for |x| <= 0.4.
double small_expm1(double x) {
  double sum = 0;
  for (int n = terms; n > 0; --n) sum = x / n * (1 + sum);
  return sum;
}

/// x + x s / 3 + x s^2 / 5 + ..., which is atanh x for s = x^2 and atan x for s = -x^2. For |x| <= 0.2.
double odd_series(double x, double s) {
  double sum = 0;
  for (int n = terms; n >= 0; --n) sum = 1.0 / (2 * n + 1) + s * sum;
  return x * sum;
}

/// cos x if `odd` is 0, and sin x / x if it is 1. For |x| <= pi / 4.
double alternating_series(double x, int odd) {
  double sum = 1;
  for (int n = terms; n > 0; --n) sum = 1 - x * x / ((2 * n + odd - 1) * (2 * n + odd)) * sum;
  return sum;
}

/// Stops growing and shrinking far outside the range of a float.
double exp2(double x) {
  x = std::clamp(x, -500.0, 500.0);
  const double whole = std::round(x);
  return std::ldexp(1 + small_expm1((x - whole) * ln2), static_cast<int>(whole));
}

double exp(double x) { return exp2(x * log2e); }
double expm1(double x) { return std::fabs(x) <= 0.4 ? small_expm1(x) : exp(x) - 1; }

/// ln(1 + x) for 1 + x between the roots of a half and of two.
double small_log1p(double x) {
  const double z = x / (2 + x);
  return 2 * odd_series(z, z * z);
}

double log2(double x) {
  const int exponent = std::ilogb(x * std::numbers::sqrt2);
  return exponent + small_log1p(std::ldexp(x, -exponent) - 1) * log2e;
}

double log(double x) { return log2(x) * ln2; }
double log1p(double x) { return std::fabs(x) <= 0.25 ? small_log1p(x) : log(1 + x); }

/// sin(x + quarter_turns * pi / 2).
double sine(double x, int quarter_turns) {
  // The first part of pi / 2 is so short that its multiples are exact.
  constexpr double quarter_turn_high = 0x1.921FB544p0;
  constexpr double quarter_turn_low = 0x1.0B4611A626331p-34;
  const double turns = std::round(x * (2 / pi));
  const double rest = turns == 0 ? x : x - turns * quarter_turn_high - turns * quarter_turn_low;
  const int quadrant = (static_cast<int>(turns) + quarter_turns) & 3;
  const double value = quadrant % 2 == 0 ? rest * alternating_series(rest, 1) : alternating_series(rest, 0);
  return quadrant < 2 ? value : -value;
}

double atan(double x) {
  constexpr int halvings = 3;
  for (int i = 0; i < halvings; ++i) x /= 1 + std::sqrt(1 + x * x);
  return std::ldexp(odd_series(x, -x * x), halvings);
}

double atan2(double y, double x) {
  if (x == 0) return std::copysign(pi / 2, y);
  return x > 0 ? atan(y / x) : atan(y / x) + std::copysign(pi, y);
}

std::optional<double> trigonometric(Op op, double x, double y) {
  const double size = std::fabs(x);
  const auto other_leg = [&] { return std::sqrt((1 - x) * (1 + x)); };
  if (size <= greatest_angle) {
    if (op == Op::GlslSin) return sine(x, 0);
    if (op == Op::GlslCos) return sine(x, 1);
    if (op == Op::GlslTan) return sine(x, 0) / sine(x, 1);
  }
  if (op == Op::GlslAsin && size <= 1) return atan2(x, other_leg());
  if (op == Op::GlslAcos && size <= 1) return atan2(other_leg(), x);
  if (op == Op::GlslAtan) return atan(x);
  if (op == Op::GlslAtan2 && (x != 0 || y != 0)) return atan2(x, y);
  if (op == Op::GlslRadians) return x * (pi / 180);
  if (op == Op::GlslDegrees) return x * (180 / pi);
  return std::nullopt;
}

// The textbook forms are rearranged so that nothing cancels near zero.
std::optional<double> hyperbolic(Op op, double x) {
  const double size = std::fabs(x);
  if (op == Op::GlslSinh) return std::copysign((expm1(size) - expm1(-size)) / 2, x);
  if (op == Op::GlslCosh) return (exp(size) + exp(-size)) / 2;
  if (op == Op::GlslTanh) return std::copysign(expm1(2 * size) / (expm1(2 * size) + 2), x);
  if (op == Op::GlslAsinh) return std::copysign(log1p(size + x * x / (1 + std::sqrt(1 + x * x))), x);
  if (op == Op::GlslAcosh && x >= 1) return log1p(x - 1 + std::sqrt((x - 1) * (x + 1)));
  if (op == Op::GlslAtanh && size < 1) return std::copysign(log1p(2 * size / (1 - size)) / 2, x);
  return std::nullopt;
}

std::optional<double> exponential(Op op, double x, double y) {
  if (op == Op::GlslExp) return exp(x);
  if (op == Op::GlslExp2) return exp2(x);
  if (op == Op::GlslLog && x > 0) return log(x);
  if (op == Op::GlslLog2 && x > 0) return log2(x);
  if (op == Op::GlslPow && x > 0) return exp2(y * log2(x));
  if (op == Op::GlslPow && x == 0 && !std::signbit(x) && y > 0) return 0;
  return std::nullopt;
}

}  // namespace
}  // namespace series

std::optional<double> elementary_function(Op op, double x, double y) {
  if (const auto value = series::exponential(op, x, y)) return value;
  if (const auto value = series::trigonometric(op, x, y)) return value;
  return series::hyperbolic(op, x);
}

}  // namespace hone
