// Only lower bounds are worked out. An upper bound is the negated lower bound of the negated numbers.
#include "analysis/float_facts.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "support/fma.h"

namespace hone {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

double just_below(double number) { return std::nextafter(number, -unbounded); }

/// The greatest double that is not above the exact sum.
double sum_from_below(double a, double b) {
  if (a == -unbounded || b == -unbounded) return -unbounded;
  const double sum = a + b;
  if (std::isinf(sum)) return std::min(sum, DBL_MAX);
  // Taking the larger term away again is exact.
  const double error = std::abs(a) >= std::abs(b) ? b - (sum - a) : a - (sum - b);
  return error < 0 ? just_below(sum) : sum;
}

double product_from_below(double a, double b) {
  constexpr double least_with_exact_error = 0x1p-900;
  if (a == 0 || b == 0) return 0;
  const double product = a * b;
  if (std::isinf(product)) return std::min(product, DBL_MAX);
  if (std::abs(product) < least_with_exact_error) return (a < 0) == (b < 0) ? 0 : -least_with_exact_error;
  return exact_fma(a, b, -product) < 0 ? just_below(product) : product;
}

double least_product(const FloatFacts& a, const FloatFacts& b) {
  return std::min({product_from_below(a.min, b.min), product_from_below(a.min, b.max), product_from_below(a.max, b.min),
                   product_from_below(a.max, b.max)});
}

FloatFacts negation_of(const FloatFacts& a) { return {-a.max, -a.min, a.may_be_nan, a.is_integral}; }

FloatFacts magnitude_of(const FloatFacts& a) {
  return {std::max({a.min, -a.max, 0.0}), std::max(-a.min, a.max), a.may_be_nan, a.is_integral};
}

/// Beside a NaN, the other operand can be the result whatever it is. Unless `avoids_nan`, so can the NaN.
FloatFacts maximum_of(const FloatFacts& a, const FloatFacts& b, bool avoids_nan) {
  FloatFacts result = Floats::join(a, b);
  if (!a.may_be_nan) result.min = std::max(result.min, a.min);
  if (!b.may_be_nan) result.min = std::max(result.min, b.min);
  if (avoids_nan) result.may_be_nan = a.may_be_nan && b.may_be_nan;
  return result;
}

FloatFacts minimum_of(const FloatFacts& a, const FloatFacts& b, bool avoids_nan) {
  return negation_of(maximum_of(negation_of(a), negation_of(b), avoids_nan));
}

double half_as_double(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double special = fraction == 0 ? unbounded : std::numeric_limits<double>::quiet_NaN();
  const double size =
      exponent == 31 ? special : std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

}  // namespace

double Floats::least_normal() const { return width_ == 16 ? 0x1p-14 : width_ == 32 ? FLT_MIN : DBL_MIN; }
double Floats::greatest() const { return width_ == 16 ? 65504 : width_ == 32 ? FLT_MAX : DBL_MAX; }

double Floats::round_down(double number) const {
  if (number < -greatest()) return -unbounded;
  if (number > greatest()) return greatest();
  if (std::abs(number) < least_normal()) return number >= 0 ? 0 : -least_normal();
  const uint64_t excess = (uint64_t{1} << (53 - precision())) - 1;
  return std::bit_cast<double>((std::bit_cast<uint64_t>(number) + (number < 0 ? excess : 0)) & ~excess);
}

FloatFacts Floats::rounded(Facts a) const {
  a.min = round_down(a.min);
  a.max = -round_down(-a.max);
  return a;
}

FloatFacts Floats::exactly(uint64_t bits) const {
  const double number = width_ == 16   ? half_as_double(bits)
                        : width_ == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                       : std::bit_cast<double>(bits);
  return std::isnan(number) ? any() : rounded({number, number, false, std::trunc(number) == number});
}

FloatFacts Floats::join(const Facts& a, const Facts& b) {
  return {std::min(a.min, b.min), std::max(a.max, b.max), a.may_be_nan || b.may_be_nan, a.is_integral && b.is_integral};
}

Orders Floats::orders(const Facts& a, const Facts& b, Domain /*domain*/) {
  Orders possible;
  if (a.min < b.max) possible.add(Order::Less);
  if (a.max > b.min) possible.add(Order::Greater);
  if (a.min <= b.max && b.min <= a.max) possible.add(Order::Equal);
  if (a.may_be_nan || b.may_be_nan) possible.add(Order::Unordered);
  return possible;
}

FloatFacts Floats::narrow(Facts a, Comparison comparison, const Facts& b) const {
  const Orders holds = comparison.holds;
  if (holds.has(Order::Unordered) && b.may_be_nan) return a;
  const auto at_most = [&](double bound) {
    const bool can_step = !holds.has(Order::Equal) && std::abs(bound) > least_normal();
    return can_step ? round_down(just_below(bound)) : bound;
  };
  Facts result = a;
  result.may_be_nan &= holds.has(Order::Unordered);
  if (!holds.has(Order::Greater)) result.max = std::min(a.max, at_most(b.max));
  if (!holds.has(Order::Less)) result.min = std::max(a.min, -at_most(-b.min));
  return result.min <= result.max ? result : a;
}

FloatFacts Floats::before_flushing(Facts a) const {
  if (a.min == 0) a.min = -least_normal();
  if (a.max == 0) a.max = least_normal();
  return a;
}

FloatFacts Floats::add(const Facts& a, const Facts& b) const {
  const bool may_cancel = (a.max == unbounded && b.min == -unbounded) || (a.min == -unbounded && b.max == unbounded);
  return rounded({sum_from_below(a.min, b.min), -sum_from_below(-a.max, -b.max),
                  a.may_be_nan || b.may_be_nan || may_cancel, a.is_integral && b.is_integral});
}

FloatFacts Floats::multiply(const Facts& a, const Facts& b) const {
  const bool may_be_invalid = (a.may_be_zero() && b.may_be_infinite()) || (b.may_be_zero() && a.may_be_infinite());
  return rounded({least_product(a, b), -least_product(negation_of(a), b),
                  a.may_be_nan || b.may_be_nan || may_be_invalid, a.is_integral && b.is_integral});
}

FloatFacts Floats::square(const Facts& a) const {
  Facts result = multiply(magnitude_of(a), magnitude_of(a));
  result.may_be_nan = a.may_be_nan;
  return result;
}

// As the product with a reciprocal that is some units in the last place off. A divisor of zero can have either sign.
FloatFacts Floats::divide(const Facts& a, const Facts& b) const {
  if (b.may_be_zero()) return any();
  const double error = std::ldexp(1.0, 4 - precision());
  const Facts size = magnitude_of(b);
  const Facts reciprocal = rounded({(1 - error) / size.max, (1 + error) / size.min, b.may_be_nan, false});
  return multiply(b.min > 0 ? a : negation_of(a), reciprocal);
}

FloatFacts Floats::unary(Op op, const Facts& a) const {
  switch (op) {
    case Op::FConvert: return rounded(a);
    case Op::QuantizeToF16: return relaxed(a);
    case Op::FNegate: return negation_of(a);
    case Op::GlslFAbs: return magnitude_of(a);
    case Op::GlslFloor: return {std::floor(a.min), std::floor(a.max), a.may_be_nan, true};
    case Op::GlslCeil: return {std::ceil(a.min), std::ceil(a.max), a.may_be_nan, true};
    case Op::GlslTrunc: return {std::trunc(a.min), std::trunc(a.max), a.may_be_nan, true};
    case Op::GlslRound:
    case Op::GlslRoundEven: return {std::floor(a.min), std::ceil(a.max), a.may_be_nan, true};
    // The fraction of a tiny negative number rounds to 1.
    case Op::GlslFract: return {0, 1, a.may_be_nan || a.may_be_infinite(), false};
    case Op::GlslFSign: {
      const auto sign = [](double number) { return number > 0 ? 1.0 : number < 0 ? -1.0 : 0.0; };
      return a.may_be_nan ? Facts{-1, 1, true, true} : Facts{sign(a.min), sign(a.max), false, true};
    }
    default: return any();
  }
}

FloatFacts Floats::binary(Op op, const Facts& a, const Facts& b) const {
  switch (op) {
    case Op::FAdd: return add(a, b);
    case Op::FSub: return add(a, negation_of(b));
    case Op::FMul:
    case Op::VectorTimesScalar: return multiply(a, b);
    case Op::GlslFMax:
    case Op::GlslNMax: return maximum_of(a, b, op == Op::GlslNMax);
    case Op::GlslFMin:
    case Op::GlslNMin: return minimum_of(a, b, op == Op::GlslNMin);
    default: return any();
  }
}

FloatFacts Floats::ternary(Op op, const Facts& a, const Facts& b, const Facts& c) const {
  if (op == Op::GlslFma || op == Op::FmaKHR) return add(multiply(a, b), c);
  if ((op != Op::GlslFClamp && op != Op::GlslNClamp) || b.max > c.min) return any();
  return minimum_of(maximum_of(a, b, op == Op::GlslNClamp), c, op == Op::GlslNClamp);
}

FloatFacts Floats::approximate(Op op, const Facts& a, const Facts& b, const Facts& c) const {
  const bool is_special = a.may_be_nan || a.may_be_infinite();
  const bool is_fraction = a.min >= 0 && a.max <= 1;
  switch (op) {
    case Op::FDiv: return divide(a, b);
    case Op::GlslSin:
    case Op::GlslCos: return {-1, 1, is_special};
    // Devices divide one exponential by another, and both can overflow.
    case Op::GlslTanh: return {-1, 1, true};
    case Op::GlslExp:
    case Op::GlslExp2: return {a.min >= 0 ? 1.0 : 0.0, a.max <= 0 ? 1 : unbounded, a.may_be_nan};
    case Op::GlslSqrt: return rounded({a.min >= 1 ? 1.0 : 0.0, std::max(a.max, 1.0), is_special || a.min < 0});
    // That of -0 is minus infinity.
    case Op::GlslInverseSqrt: return a.min > 0 ? Facts{0, a.min >= 1 ? 1 : unbounded, a.may_be_nan} : any();
    case Op::GlslPow: return a.min >= 0 ? Facts{0, is_fraction && b.min > 0 ? 1 : unbounded, true} : any();
    case Op::GlslLength:
    case Op::GlslDistance: return {0, unbounded, true};
    case Op::GlslSmoothStep: return a.max < b.min ? Facts{0, 1, true} : any();
    case Op::GlslFMix: {
      const Facts ends = join(a, b);
      const bool may_overflow = ends.min < -greatest() / 2 || ends.max > greatest() / 2;
      if (c.min < 0 || c.max > 1) return any();
      // Rounding can take it past an end, though not past zero. As an integer, that is a whole step.
      const double error = std::ldexp(std::max(-ends.min, ends.max), 2 - precision());
      return rounded({ends.min >= 0 ? std::max(ends.min - error, 0.0) : ends.min - error,
                      ends.max <= 0 ? std::min(ends.max + error, 0.0) : ends.max + error,
                      ends.may_be_nan || c.may_be_nan || may_overflow});
    }
    default: return any();
  }
}

}  // namespace hone
