#include "passes/algebraic/calculator.h"

#include <cmath>

#include "ir/constants.h"

namespace hone::algebra {
namespace {

uint64_t from_truth(bool truth) { return truth ? 1 : 0; }
uint64_t from_real(double real) { return std::bit_cast<uint64_t>(real); }
double to_real(uint64_t bits) { return std::bit_cast<double>(bits); }

/// Whether some numbers make a NaN of it.
bool has_domain(Op op) {
  using enum Op;
  return op == FDiv || op == GlslSqrt || op == GlslInverseSqrt || op == GlslPow || op == GlslLog || op == GlslLog2 ||
         op == GlslAsin || op == GlslAcos || op == GlslNormalize;
}

uint64_t apply_to_one(Calculation calculation, uint64_t a) {
  using enum Calculation;
  switch (calculation) {
    case Not: return from_truth(a == 0);
    case Negate: return 0 - a;
    case BitNot: return ~a;
    case IsPowerOfTwo: return from_truth(std::has_single_bit(a));
    case Log2: return std::bit_width(a | 1) - 1;
    case NegateReal: return from_real(-to_real(a));
    case AbsReal: return from_real(std::fabs(to_real(a)));
    default: return from_truth(std::isnormal(to_real(a)) && low_bits(a, 52) == 0);
  }
}

}  // namespace

bool Calculator::condition_holds(const Match& match) {
  if (match.rule->condition == 0) return true;
  lane_count_ = 1;
  for (unsigned lane = 0; lane < lane_count_; ++lane) {
    if (calculate(match, match.rule->condition, lane).value_or(0) == 0) return false;
  }
  return true;
}

std::optional<uint64_t> Calculator::calculate(const Match& match, uint16_t step, unsigned lane) {
  match_ = &match;
  lane_ = lane;
  has_failed_ = false;
  const uint64_t result = evaluate(step);
  return has_failed_ ? std::nullopt : std::optional(result);
}

// The rule's text bounds the depth.
// NOLINTNEXTLINE(misc-no-recursion)
uint64_t Calculator::evaluate(uint16_t index) {
  using enum Calculation;
  const auto& [calculation, operands] = table_.steps[index];
  if (calculation == Number) return table_.numbers[operands[0]];
  if (calculation < KnownZeros) return read(calculation, match_->names[operands[0]]);
  if (calculation < And) return fact(calculation, match_->names[operands[0]]);
  const uint64_t first = evaluate(operands[0]);
  switch (calculation) {
    case And: return first != 0 ? evaluate(operands[1]) : 0;
    case Or: return first != 0 ? 1 : evaluate(operands[1]);
    case Choose: return evaluate(operands[first != 0 ? 1 : 2]);
    default:
      return calculation < Add ? apply_to_one(calculation, first) : combine(calculation, first, evaluate(operands[1]));
  }
}

uint64_t Calculator::read(Calculation calculation, Value value) {
  const Shape shape = shape_of(module_, module_.type(value));
  const unsigned width = width_of(shape);
  // A condition is tested before the types are.
  has_failed_ |= kind_of(shape) == Kind::Other || (calculation == Calculation::Real && kind_of(shape) != Kind::Float);
  if (has_failed_ || calculation == Calculation::Width) return width;
  if (calculation == Calculation::AllOnes) return low_bits(UINT64_MAX, width);

  lane_count_ = std::max(lane_count_, rows_of(shape));
  const std::optional<uint64_t> bits = lane_bits(module_, value, lane_);
  has_failed_ |= !bits;
  if (!bits || calculation == Calculation::Unsigned) return bits.value_or(0);
  if (calculation == Calculation::Signed) return static_cast<uint64_t>(sign_extend(*bits, width));
  const std::optional<double> real = ordinary_float(*bits, width);
  has_failed_ |= !real;
  return from_real(real.value_or(0));
}

uint64_t Calculator::fact(Calculation calculation, Value value) {
  using enum Calculation;
  if (!ranges_) ranges_.emplace(function_, dominance_);
  const Block* const block = module_.block(match_->root());
  if (calculation >= FloatMin) {
    const FloatFacts& facts = floats_.about(value, [&] { return ranges_->floating(value, block); });
    if (calculation == FloatMin || calculation == FloatMax)
      return from_real(calculation == FloatMin ? facts.min : facts.max);
    if (calculation == MayFail) return from_truth(facts.may_be_nan && has_domain(module_.op(value)));
    return from_truth(calculation == IsNumber ? !facts.may_be_nan : facts.is_integral);
  }
  const IntegerFacts& facts = integers_.about(value, [&] { return ranges_->integer(value, block); });
  switch (calculation) {
    case KnownZeros: return facts.zeros;
    case KnownOnes: return facts.ones;
    case UnsignedMin: return facts.unsigned_min;
    case UnsignedMax: return facts.unsigned_max;
    default: return static_cast<uint64_t>(calculation == SignedMin ? facts.signed_min : facts.signed_max);
  }
}

uint64_t Calculator::combine(Calculation calculation, uint64_t a, uint64_t b) {
  using enum Calculation;
  const double x = to_real(a);
  const double y = to_real(b);
  const auto checked = [&](double result, bool is_zero) {
    has_failed_ |= !is_zero && !std::isnormal(result);
    return from_real(result);
  };
  switch (calculation) {
    case Add: return a + b;
    case Subtract: return a - b;
    case Multiply: return a * b;
    case BitAnd: return a & b;
    case BitOr: return a | b;
    case BitXor: return a ^ b;
    case ShiftLeft: return b < 64 ? a << b : 0;
    case ShiftRight: return b < 64 ? a >> b : 0;
    case Equal: return from_truth(a == b);
    case Less: return from_truth(a < b);
    case LessSigned: return from_truth(static_cast<int64_t>(a) < static_cast<int64_t>(b));
    case AddReal: return checked(x + y, x == -y);
    case SubtractReal: return checked(x - y, x == y);
    case MultiplyReal: return checked(x * y, x == 0 || y == 0);
    case DivideReal: return y == 0 ? checked(0, false) : checked(x / y, x == 0);
    case EqualReal: return from_truth(x == y);
    default: return from_truth(x < y);
  }
}

}  // namespace hone::algebra
