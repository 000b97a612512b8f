#include "analysis/integer_facts.h"

#include <algorithm>
#include <bit>

#include "ir/constants.h"

namespace hone {
namespace {

template <class Number>
Orders orders_of_intervals(Number a_min, Number a_max, Number b_min, Number b_max) {
  Orders possible;
  if (a_min < b_max) possible.add(Order::Less);
  if (a_max > b_min) possible.add(Order::Greater);
  return possible;
}

/// Leaves one end of an interval that would become empty.
template <class Number>
void narrow_interval(Number& min, Number& max, Orders holds, Number other_min, Number other_max) {
  const Number gap = holds.has(Order::Equal) ? 0 : 1;
  if (!holds.has(Order::Greater)) max = min < other_max ? std::min<Number>(max, other_max - gap) : min;
  if (!holds.has(Order::Less)) min = max > other_min ? std::max<Number>(min, other_min + gap) : max;
  if (gap == 0 || other_min != other_max || min >= max) return;
  if (min == other_min) ++min;
  if (max == other_min) --max;
}

uint64_t unsigned_span(const IntegerFacts& a) { return a.unsigned_max - a.unsigned_min; }
uint64_t signed_span(const IntegerFacts& a) {
  return static_cast<uint64_t>(a.signed_max) - static_cast<uint64_t>(a.signed_min);
}

}  // namespace

int64_t Integers::as_signed(uint64_t bits) const { return sign_extend(bits, width_); }

IntegerFacts Integers::exactly(uint64_t bits) const {
  bits &= mask_;
  return {~bits & mask_, bits, bits, bits, as_signed(bits), as_signed(bits)};
}

IntegerFacts Integers::unsigned_between(uint64_t min, uint64_t max) const {
  return max > mask_ ? any() : tighten({0, 0, min, max, lowest(), highest()});
}

IntegerFacts Integers::signed_between(int64_t min, int64_t max) const {
  return min < lowest() || max > highest() ? any() : tighten({0, 0, 0, mask_, min, max});
}

IntegerFacts Integers::with_bits(uint64_t zeros, uint64_t ones) const {
  return tighten({zeros & mask_, ones & mask_, 0, mask_, lowest(), highest()});
}

// Lets each of the three views learn from the other two.
IntegerFacts Integers::tighten(Facts a) const {
  const uint64_t sign = mask_ - (mask_ >> 1);
  a.unsigned_min = std::max(a.unsigned_min, a.ones);
  a.unsigned_max = std::min(a.unsigned_max, ~a.zeros & mask_);
  a.signed_min = std::max(a.signed_min, as_signed(a.ones | (sign & ~a.zeros)));
  a.signed_max = std::min(a.signed_max, as_signed(~a.zeros & ~(sign & ~a.ones)));

  const bool has_one_sign = (a.signed_min < 0) == (a.signed_max < 0);
  if (has_one_sign || a.unsigned_max < as_bits(a.signed_min))
    a.unsigned_max = std::min(a.unsigned_max, as_bits(a.signed_max));
  if (has_one_sign || a.unsigned_min > as_bits(a.signed_max))
    a.unsigned_min = std::max(a.unsigned_min, as_bits(a.signed_min));

  const uint64_t differing = a.unsigned_min ^ a.unsigned_max;
  if ((differing & sign) == 0) {
    a.signed_min = std::max(a.signed_min, as_signed(a.unsigned_min));
    a.signed_max = std::min(a.signed_max, as_signed(a.unsigned_max));
  }
  const uint64_t shared = mask_ & ~low_bits(UINT64_MAX, std::bit_width(differing));
  a.zeros |= shared & ~a.unsigned_min;
  a.ones |= shared & a.unsigned_min;

  if (a.unsigned_min > a.unsigned_max || a.signed_min > a.signed_max || (a.zeros & a.ones) != 0) return any();
  return (a.zeros | a.ones) == mask_ ? exactly(a.ones) : a;
}

IntegerFacts Integers::join(const Facts& a, const Facts& b) {
  return {a.zeros & b.zeros,
          a.ones & b.ones,
          std::min(a.unsigned_min, b.unsigned_min),
          std::max(a.unsigned_max, b.unsigned_max),
          std::min(a.signed_min, b.signed_min),
          std::max(a.signed_max, b.signed_max)};
}

IntegerFacts Integers::meet(const Facts& a, const Facts& b) const {
  return tighten({a.zeros | b.zeros, a.ones | b.ones, std::max(a.unsigned_min, b.unsigned_min),
                  std::min(a.unsigned_max, b.unsigned_max), std::max(a.signed_min, b.signed_min),
                  std::min(a.signed_max, b.signed_max)});
}

Orders Integers::orders(const Facts& a, const Facts& b, Domain domain) {
  Orders possible = domain == Domain::Signed
                        ? orders_of_intervals(a.signed_min, a.signed_max, b.signed_min, b.signed_max)
                        : orders_of_intervals(a.unsigned_min, a.unsigned_max, b.unsigned_min, b.unsigned_max);
  const bool are_apart = ((a.zeros & b.ones) | (a.ones & b.zeros)) != 0 || a.unsigned_max < b.unsigned_min ||
                         b.unsigned_max < a.unsigned_min || a.signed_max < b.signed_min || b.signed_max < a.signed_min;
  if (!are_apart) possible.add(Order::Equal);
  return possible;
}

IntegerFacts Integers::narrow(Facts a, Comparison comparison, const Facts& b) const {
  if (comparison.holds == Orders{Order::Equal}) return meet(a, b);
  const bool is_inequality = comparison.holds == Orders{Order::Less, Order::Greater};
  if (is_inequality || comparison.domain == Domain::Unsigned)
    narrow_interval(a.unsigned_min, a.unsigned_max, comparison.holds, b.unsigned_min, b.unsigned_max);
  if (is_inequality || comparison.domain == Domain::Signed)
    narrow_interval(a.signed_min, a.signed_max, comparison.holds, b.signed_min, b.signed_max);
  return tighten(a);
}

IntegerFacts Integers::complement(const Facts& a) const {
  return {a.ones, a.zeros, mask_ - a.unsigned_max, mask_ - a.unsigned_min, ~a.signed_max, ~a.signed_min};
}

// A run of consecutive numbers is an interval in each view in which it does not wrap.
void Integers::keep_run(Facts& a, uint64_t first, uint64_t length, uint64_t more_length) const {
  if (length > mask_ - more_length) return;
  const uint64_t last = (first + length + more_length) & mask_;
  first &= mask_;
  if (first <= last) {
    a.unsigned_min = std::max(a.unsigned_min, first);
    a.unsigned_max = std::min(a.unsigned_max, last);
  }
  if (as_signed(first) <= as_signed(last)) {
    a.signed_min = std::max(a.signed_min, as_signed(first));
    a.signed_max = std::min(a.signed_max, as_signed(last));
  }
}

IntegerFacts Integers::add(const Facts& a, const Facts& b, uint64_t carry) const {
  // The carry into a bit is known if it is the same with all unknown bits clear as with all of them set.
  const uint64_t least = a.ones + b.ones + carry;
  const uint64_t most = ~a.zeros + ~b.zeros + carry;
  const uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(least ^ most);
  Facts sum = {known & ~least, known & least, 0, mask_, lowest(), highest()};
  keep_run(sum, a.unsigned_min + b.unsigned_min + carry, unsigned_span(a), unsigned_span(b));
  keep_run(sum, as_bits(a.signed_min) + as_bits(b.signed_min) + carry, signed_span(a), signed_span(b));
  return tighten(sum);
}

IntegerFacts Integers::multiply(const Facts& a, const Facts& b) const {
  const uint64_t known = low_bits(mask_, std::countr_one((a.zeros | a.ones) & (b.zeros | b.ones)));
  const uint64_t low_zeros = low_bits(mask_, std::countr_one(a.zeros) + std::countr_one(b.zeros));
  const uint64_t low = a.ones * b.ones;
  Facts product = {(known & ~low) | low_zeros, known & low, 0, mask_, lowest(), highest()};
  if (b.unsigned_max == 0 || a.unsigned_max <= mask_ / b.unsigned_max) {
    product.unsigned_min = a.unsigned_min * b.unsigned_min;
    product.unsigned_max = a.unsigned_max * b.unsigned_max;
  }
  if (std::min(a.signed_min, b.signed_min) >= INT32_MIN && std::max(a.signed_max, b.signed_max) <= INT32_MAX) {
    const auto [min, max] = std::minmax({a.signed_min * b.signed_min, a.signed_min * b.signed_max,
                                         a.signed_max * b.signed_min, a.signed_max * b.signed_max});
    if (min >= lowest() && max <= highest()) {
      product.signed_min = min;
      product.signed_max = max;
    }
  }
  return tighten(product);
}

IntegerFacts Integers::divide(Op op, const Facts& a, const Facts& b) const {
  if (b.unsigned_min == 0) return any();
  if (op == Op::UDiv) return unsigned_between(a.unsigned_min / b.unsigned_max, a.unsigned_max / b.unsigned_min);
  if (op != Op::UMod && b.signed_min <= 0) return any();
  if (op == Op::SDiv) {
    return signed_between(std::min(a.signed_min / b.signed_min, a.signed_min / b.signed_max),
                          std::max(a.signed_max / b.signed_min, a.signed_max / b.signed_max));
  }
  // Vulkan leaves the remainder of a negative number undefined.
  if (op != Op::UMod && a.signed_min < 0) return any();
  if (a.unsigned_max < b.unsigned_min) return a;
  if (a.is_constant() && b.is_constant()) return exactly(a.ones % b.ones);
  // Taking away multiples of the divisor changes no bit below its lowest.
  const uint64_t kept = low_bits(mask_, std::countr_one(b.zeros));
  return tighten({a.zeros & kept, a.ones & kept, 0, std::min(a.unsigned_max, b.unsigned_max - 1), lowest(), highest()});
}

IntegerFacts Integers::shift(Op op, const Facts& a, const Facts& count) const {
  const uint64_t least = count.unsigned_min;
  const uint64_t most = count.unsigned_max;
  if (most >= width_) return any();
  if (op == Op::ShiftLeftLogical) {
    const uint64_t vacated = low_bits(mask_, least);
    const Facts product = multiply(a, tighten({vacated, 0, vacated + 1, uint64_t{1} << most, lowest(), highest()}));
    return least == most ? meet(product, with_bits(a.zeros << least, a.ones << least)) : product;
  }
  Facts result = any();
  if (op == Op::ShiftRightLogical) {
    result.unsigned_min = a.unsigned_min >> most;
    result.unsigned_max = a.unsigned_max >> least;
  } else {
    result.signed_min = std::min(a.signed_min >> least, a.signed_min >> most);
    result.signed_max = std::max(a.signed_max >> least, a.signed_max >> most);
  }
  if (least == most) {
    result.zeros = a.zeros >> least;
    result.ones = a.ones >> least;
  }
  return tighten(result);
}

// The lowest number is its own magnitude, which as an unsigned number is right.
IntegerFacts Integers::magnitude(const Facts& a) const {
  if (a.signed_min >= 0) return a;
  if (a.signed_max < 0) return add(exactly(0), complement(a), 1);
  return unsigned_between(0, std::max(as_bits(a.signed_max), (0 - as_bits(a.signed_min)) & mask_));
}

IntegerFacts Integers::unary(Op op, const Facts& a, const Integers& from) const {
  const auto highest_bit = [](uint64_t bits) { return static_cast<int64_t>(std::bit_width(bits)) - 1; };
  const uint64_t may_be_set = ~a.zeros & from.mask_;
  switch (op) {
    case Op::UConvert: return meet(with_bits(a.zeros, a.ones), unsigned_between(a.unsigned_min, a.unsigned_max));
    case Op::SConvert: return meet(with_bits(a.zeros, a.ones), signed_between(a.signed_min, a.signed_max));
    case Op::BitCount: return unsigned_between(std::popcount(a.ones), std::popcount(may_be_set));
    case Op::GlslFindUMsb: return signed_between(highest_bit(a.unsigned_min), highest_bit(a.unsigned_max));
    case Op::GlslFindSMsb: return signed_between(-1, static_cast<int64_t>(from.width_) - 2);
    case Op::GlslFindILsb: return signed_between(a.unsigned_min == 0 ? -1 : 0, highest_bit(may_be_set));
    default: break;
  }
  if (from.width_ != width_) return any();
  switch (op) {
    case Op::Bitcast: return a;
    case Op::Not:
    case Op::LogicalNot: return complement(a);
    case Op::SNegate: return add(exactly(0), complement(a), 1);
    case Op::GlslSAbs: return magnitude(a);
    case Op::GlslSSign:
      return signed_between(std::clamp<int64_t>(a.signed_min, -1, 1), std::clamp<int64_t>(a.signed_max, -1, 1));
    default: return any();
  }
}

IntegerFacts Integers::binary(Op op, const Facts& a, const Facts& b) const {
  Facts either = join(a, b);
  switch (op) {
    case Op::IAdd: return add(a, b, 0);
    case Op::ISub: return add(a, complement(b), 1);
    case Op::IMul: return multiply(a, b);
    case Op::UDiv:
    case Op::SDiv:
    case Op::UMod:
    case Op::SRem:
    case Op::SMod: return divide(op, a, b);
    case Op::ShiftLeftLogical:
    case Op::ShiftRightLogical:
    case Op::ShiftRightArithmetic: return shift(op, a, b);
    case Op::BitwiseAnd:
    case Op::LogicalAnd:
      return tighten(
          {a.zeros | b.zeros, a.ones & b.ones, 0, std::min(a.unsigned_max, b.unsigned_max), lowest(), highest()});
    case Op::BitwiseOr:
    case Op::LogicalOr:
      return tighten(
          {a.zeros & b.zeros, a.ones | b.ones, std::max(a.unsigned_min, b.unsigned_min), mask_, lowest(), highest()});
    case Op::BitwiseXor: return with_bits(either.zeros | either.ones, (a.zeros & b.ones) | (a.ones & b.zeros));
    case Op::GlslUMin: either.unsigned_max = std::min(a.unsigned_max, b.unsigned_max); return tighten(either);
    case Op::GlslUMax: either.unsigned_min = std::max(a.unsigned_min, b.unsigned_min); return tighten(either);
    case Op::GlslSMin: either.signed_max = std::min(a.signed_max, b.signed_max); return tighten(either);
    case Op::GlslSMax: either.signed_min = std::max(a.signed_min, b.signed_min); return tighten(either);
    default: return any();
  }
}

IntegerFacts Integers::ternary(Op op, const Facts& a, const Facts& b, const Facts& c) const {
  if (op == Op::GlslUClamp && b.unsigned_max <= c.unsigned_min)
    return binary(Op::GlslUMin, binary(Op::GlslUMax, a, b), c);
  if (op == Op::GlslSClamp && b.signed_max <= c.signed_min) return binary(Op::GlslSMin, binary(Op::GlslSMax, a, b), c);

  // What is left are the fields of `c` bits from bit `b` on.
  if (b.unsigned_max >= width_ || c.unsigned_max > width_ - b.unsigned_max) return any();
  const uint64_t field = low_bits(mask_, c.unsigned_max);
  if (op == Op::BitFieldSExtract) return signed_between(~as_signed(field >> 1), as_signed(field >> 1));
  if (op != Op::BitFieldUExtract) return any();
  const Facts kept = with_bits(~field, low_bits(mask_, c.unsigned_min));
  return binary(Op::BitwiseAnd, shift(Op::ShiftRightLogical, a, b), kept);
}

}  // namespace hone
