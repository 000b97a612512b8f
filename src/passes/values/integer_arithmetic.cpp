#include <algorithm>
#include <bit>

#include "ir/constants.h"
#include "passes/values/arithmetic.h"

namespace hone {
namespace {

using Bits = std::optional<uint64_t>;

int64_t as_signed(Scalar x) { return sign_extend(x.bits, x.width); }
uint64_t as_bits(int64_t x) { return static_cast<uint64_t>(x); }

Bits unary(Op op, Scalar a) {
  switch (op) {
    case Op::SNegate: return 0 - a.bits;
    case Op::Not: return ~a.bits;
    case Op::LogicalNot: return a.bits == 0;
    case Op::UConvert: return a.bits;
    case Op::SConvert: return as_bits(as_signed(a));
    case Op::BitCount: return static_cast<uint64_t>(std::popcount(a.bits));
    case Op::GlslSAbs: return as_signed(a) < 0 ? 0 - a.bits : a.bits;
    default: return std::nullopt;
  }
}

Bits divide_signed(Op op, Scalar a, Scalar b) {
  const int64_t x = as_signed(a);
  const int64_t y = as_signed(b);
  if (y == 0 || (y == -1 && a.bits == uint64_t{1} << (a.width - 1))) return std::nullopt;
  if (op == Op::SDiv) return as_bits(x / y);
  const int64_t remainder = x % y;
  const bool follows_divisor = op == Op::SMod && remainder != 0 && (remainder < 0) != (y < 0);
  return as_bits(follows_divisor ? remainder + y : remainder);
}

Bits shift(Op op, Scalar a, Scalar count) {
  if (count.bits >= a.width) return std::nullopt;
  if (op == Op::ShiftLeftLogical) return a.bits << count.bits;
  return op == Op::ShiftRightLogical ? a.bits >> count.bits : as_bits(as_signed(a) >> count.bits);
}

Bits binary(Op op, Scalar a, Scalar b) {
  if (op == Op::ShiftLeftLogical || op == Op::ShiftRightLogical || op == Op::ShiftRightArithmetic)
    return shift(op, a, b);
  if (a.width != b.width) return std::nullopt;
  switch (op) {
    case Op::IAdd: return a.bits + b.bits;
    case Op::ISub: return a.bits - b.bits;
    case Op::IMul: return a.bits * b.bits;
    case Op::UDiv: return b.bits != 0 ? Bits(a.bits / b.bits) : std::nullopt;
    case Op::UMod: return b.bits != 0 ? Bits(a.bits % b.bits) : std::nullopt;
    case Op::SDiv:
    case Op::SRem:
    case Op::SMod: return divide_signed(op, a, b);
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return a.bits & b.bits;
    case Op::BitwiseOr:
    case Op::LogicalOr: return a.bits | b.bits;
    case Op::BitwiseXor: return a.bits ^ b.bits;
    case Op::IEqual:
    case Op::LogicalEqual: return a.bits == b.bits;
    case Op::INotEqual:
    case Op::LogicalNotEqual: return a.bits != b.bits;
    case Op::ULessThan: return a.bits < b.bits;
    case Op::ULessThanEqual: return a.bits <= b.bits;
    case Op::UGreaterThan: return a.bits > b.bits;
    case Op::UGreaterThanEqual: return a.bits >= b.bits;
    case Op::SLessThan: return as_signed(a) < as_signed(b);
    case Op::SLessThanEqual: return as_signed(a) <= as_signed(b);
    case Op::SGreaterThan: return as_signed(a) > as_signed(b);
    case Op::SGreaterThanEqual: return as_signed(a) >= as_signed(b);
    case Op::GlslUMin: return std::min(a.bits, b.bits);
    case Op::GlslUMax: return std::max(a.bits, b.bits);
    case Op::GlslSMin: return as_bits(std::min(as_signed(a), as_signed(b)));
    case Op::GlslSMax: return as_bits(std::max(as_signed(a), as_signed(b)));
    default: return std::nullopt;
  }
}

Bits ternary(Op op, Scalar a, Scalar low, Scalar high) {
  if (op == Op::GlslUClamp && low.bits <= high.bits) return std::clamp(a.bits, low.bits, high.bits);
  if (op == Op::GlslSClamp && as_signed(low) <= as_signed(high)) {
    return as_bits(std::clamp(as_signed(a), as_signed(low), as_signed(high)));
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint64_t> evaluate_integer(Op op, std::span<const Scalar> operands) {
  switch (operands.size()) {
    case 1: return unary(op, operands[0]);
    case 2: return binary(op, operands[0], operands[1]);
    case 3: return ternary(op, operands[0], operands[1], operands[2]);
    default: return std::nullopt;
  }
}

}  // namespace hone
