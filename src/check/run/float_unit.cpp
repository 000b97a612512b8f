#include "check/run/float_unit.h"

#include <algorithm>

namespace hone::check {
namespace {

template <class... Flags>
constexpr Word mask_of(Flags... flags) {
  return (static_cast<Word>(flags) | ...);
}

constexpr Word rearranging = mask_of(FPFastMathMode::AllowRecip, FPFastMathMode::AllowContract,
                                     FPFastMathMode::AllowReassoc, FPFastMathMode::AllowTransform);

Word fast_math_flags(const Modifiers& modifiers, const FloatMode& mode) {
  Word flags = modifiers.fast_math.value_or(mode.fast_math);
  if (has_bit(flags, FPFastMathMode::Fast)) flags = ~Word{0};
  return modifiers.no_contraction ? flags & ~rearranging : flags;
}

// Counters and values such as 0.5 add up exactly in any order. Noise in them would unsettle loops and equality tests.
bool is_small_and_round(double value, Scalar format) {
  const int mantissa = mantissa_bits(format);
  const double units = std::ldexp(std::abs(value), mantissa / 4);
  return units < std::ldexp(1.0, mantissa - 2) && units == std::floor(units);
}

bool is_power_of_two(double value) {
  int exponent = 0;
  return std::abs(std::frexp(value, &exponent)) == 0.5;
}

double residue_of_sum(double a, double b, double sum) {
  const double b_part = sum - a;
  return (a - (sum - b_part)) + (b - b_part);
}

}  // namespace

FloatUnit::FloatUnit(Scalar format, const Instruction& instruction, const FloatMode& mode, const Noise& noise,
                     bool is_original)
    : format_(format),
      fast_math_(fast_math_flags(instruction.modifiers, mode)),
      denormals_(mode.denormals),
      rounding_(instruction.modifiers.rounding.value_or(mode.rounding.value_or(FPRoundingMode::RTE))),
      noise_(noise),
      is_original_(is_original),
      may_rearrange_((fast_math_ & rearranging) != 0),
      rounding_is_open_(may_rearrange_ && !instruction.modifiers.rounding),
      plain_(noise.units == 0 && rounding_ == FPRoundingMode::RTE && denormals_ != Denormals::Flushed) {
  if (noise.units != 0) noise_.seed = hash(noise.seed, instruction.id);
}

FloatUnit FloatUnit::loosened() const {
  FloatUnit unit = *this;
  unit.may_rearrange_ = true;
  return unit;
}

State FloatUnit::special_state(double value) const {
  const bool ignorable = std::isnan(value) ? allows(FPFastMathMode::NotNaN) : allows(FPFastMathMode::NotInf);
  return state_if(is_original_ && !std::isfinite(value) && ignorable, State::Unsettled);
}

// A permitted rearrangement may overflow where the original did not, so that is not held against the optimized module.
State FloatUnit::overflow_state(double result, double a, double b) const {
  const bool overflowed = std::isinf(result) && std::isfinite(a) && std::isfinite(b) && b != 0;
  return special_state(result) | state_if(overflowed && may_rearrange_, State::Unsettled);
}

double FloatUnit::flush(double value) const {
  if (std::abs(value) >= smallest_normal(format_) || std::isnan(value)) return value;
  const bool chooses_to = denormals_ == Denormals::Either && noise_.units != 0 && noise_.seed % 2 == 0;
  return denormals_ == Denormals::Flushed || chooses_to ? std::copysign(0.0, value) : value;
}

double FloatUnit::vary_sign(double value) const {
  const bool is_open = std::isnan(value) || (value == 0 && allows(FPFastMathMode::NSZ));
  return noise_.units != 0 && is_open && noise_.seed / 2 % 2 == 0 ? -value : value;
}

double FloatUnit::settle(double value, double residue) const {
  return flush(round_float(value, format_, rounding_, std::isfinite(residue) ? residue : 0));
}

double FloatUnit::shake(double value, double scale) const {
  if (noise_.units == 0 || !std::isfinite(value) || !std::isfinite(scale) || scale == 0) return value;
  const double draw = fraction(hash(noise_.seed, std::bit_cast<uint64_t>(value)));
  const double share = noise_.bias == 0 ? 2 * draw - 1 : noise_.bias * (1 + draw) / 2;
  return flush(round(value + share * noise_.units * unit_in_last_place(scale, format_)));
}

double FloatUnit::careful_sum(double a, double b) const {
  const double sum = settle(a + b, residue_of_sum(a, b, a + b));
  const bool is_round = !noise_.shakes_round_sums && is_small_and_round(a, format_) && is_small_and_round(b, format_);
  // A zero may be what is left of terms that cancel only in this order, so it protects only a round number.
  const bool is_safe = is_round || ((a == 0 || b == 0) && is_small_and_round(sum, format_));
  // In another order the sum is rounded at the magnitude of its terms, even if they cancel here.
  return may_rearrange_ && !is_safe ? shake(sum, std::max({std::abs(a), std::abs(b), std::abs(sum)})) : sum;
}

double FloatUnit::careful_product(double a, double b) const {
  const double residue = std::fma(a, b, -(a * b));
  const double product = settle(a * b, residue);
  // A rearrangement may avoid an underflow, and so keep what is lost here: sqrt(x * x) may be |x|.
  const bool underflows = a != 0 && b != 0 && std::abs(product) < smallest_normal(format_);
  if (may_rearrange_ && underflows && noise_.bias > 0) return std::copysign(smallest_normal(format_), product);
  return may_rearrange_ && (product != a * b || residue != 0) ? shake(product, a * b) : product;
}

Real FloatUnit::divide(Real a, Real b) const {
  const double exact = a.value / b.value;
  if (plain_) return finish(round(exact), a, b);
  const double quotient = settle(exact, std::fma(-exact, b.value, a.value) / b.value);
  return finish(may_rearrange_ && !is_power_of_two(b.value) ? shake(quotient, exact) : quotient, a, b);
}

Real FloatUnit::fused_multiply_add(Real a, Real b, Real c) const {
  const double product = a.value * b.value;
  const double exact = std::fma(a.value, b.value, c.value);
  // Below 64 bits the product is exact, so the residue of the sum is all that a double loses.
  double result = settle(exact, format_ == Scalar::F64 ? 0 : residue_of_sum(product, c.value, exact));
  if (may_rearrange_) result = shake(result, std::max(std::abs(product), std::abs(c.value)));
  return finish(result, depending_on(a, c), b);
}

Real FloatUnit::rounded(double value, State state, double residue) const {
  double result = plain_ && residue == 0 ? round(value) : settle(value, residue);
  if (rounding_is_open_ && (result != value || residue != 0)) result = shake(result, value);
  return {result, state | special_state(result), this};
}

Real FloatUnit::approximate(double value, State state, double scale) const {
  const double result = plain_ ? round(value) : shake(settle(value, 0), scale);
  return {result, state | special_state(result), this};
}

Real minimum(Real a, Real b) {
  // Which of two zeros is the lesser is left open.
  const bool zeros_differ = a.value == b.value && std::signbit(a.value) != std::signbit(b.value);
  Real least = depending_on(b.value < a.value || std::isnan(a.value) ? b : a, depending_on(a, b));
  if (zeros_differ) least.value = a.unit->either_zero();
  return least;
}

Real maximum(Real a, Real b) { return -minimum(-a, -b); }

}  // namespace hone::check
