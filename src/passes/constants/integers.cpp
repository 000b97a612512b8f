// Integer and boolean operations that work component by component.
#include <algorithm>
#include <bit>

#include "ir/constants.h"
#include "passes/constants/operation.h"

namespace hone {
namespace {

using FoldedBits = std::optional<uint64_t>;

int64_t as_signed(Scalar x) { return sign_extend(x.bits, x.width); }
uint64_t as_bits(int64_t x) { return static_cast<uint64_t>(x); }

/// All ones if there is none.
uint64_t top_bit_index(uint64_t bits) { return static_cast<uint64_t>(std::bit_width(bits)) - 1; }

uint64_t reverse_bits(Scalar a) {
  uint64_t reversed = 0;
  for (unsigned i = 0; i < a.width; ++i) reversed = reversed << 1 | (a.bits >> i & 1);
  return reversed;
}

FoldedBits integer_unary(Op op, Scalar a) {
  switch (op) {
    case Op::SNegate: return 0 - a.bits;
    case Op::Not: return ~a.bits;
    case Op::LogicalNot: return a.bits == 0;
    case Op::BitCount: return static_cast<uint64_t>(std::popcount(a.bits));
    case Op::GlslSAbs: return as_signed(a) < 0 ? 0 - a.bits : a.bits;
    case Op::GlslSSign: return as_bits(std::clamp<int64_t>(as_signed(a), -1, 1));
    case Op::BitReverse: return reverse_bits(a);
    case Op::GlslFindILsb: return top_bit_index(a.bits & (0 - a.bits));
    case Op::GlslFindUMsb: return top_bit_index(a.bits);
    case Op::GlslFindSMsb: return top_bit_index(as_signed(a) < 0 ? ~as_bits(as_signed(a)) : a.bits);
    default: return std::nullopt;
  }
}

FoldedBits divide_signed(Op op, Scalar a, Scalar b) {
  const int64_t x = as_signed(a);
  const int64_t y = as_signed(b);
  if (y == 0 || (y == -1 && a.bits == uint64_t{1} << (a.width - 1))) return std::nullopt;
  if (op == Op::SDiv) return as_bits(x / y);
  const int64_t remainder = x % y;
  const bool follows_divisor = op == Op::SMod && remainder != 0 && (remainder < 0) != (y < 0);
  return as_bits(follows_divisor ? remainder + y : remainder);
}

FoldedBits shift_integer(Op op, Scalar a, Scalar count) {
  if (count.bits >= a.width) return std::nullopt;
  if (op == Op::ShiftLeftLogical) return a.bits << count.bits;
  return op == Op::ShiftRightLogical ? a.bits >> count.bits : as_bits(as_signed(a) >> count.bits);
}

FoldedBits integer_binary(Op op, Scalar a, Scalar b) {
  if (op == Op::ShiftLeftLogical || op == Op::ShiftRightLogical || op == Op::ShiftRightArithmetic)
    return shift_integer(op, a, b);
  if (a.width != b.width) return std::nullopt;
  switch (op) {
    case Op::IAdd: return a.bits + b.bits;
    case Op::ISub: return a.bits - b.bits;
    case Op::IMul: return a.bits * b.bits;
    case Op::UDiv: return b.bits != 0 ? FoldedBits(a.bits / b.bits) : std::nullopt;
    case Op::UMod: return b.bits != 0 ? FoldedBits(a.bits % b.bits) : std::nullopt;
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

FoldedBits bit_field(Op op, Scalar base, Scalar inserted, Scalar offset, Scalar count) {
  if (offset.bits > base.width || count.bits > base.width - offset.bits) return std::nullopt;
  if (count.bits == 0) return op == Op::BitFieldInsert ? base.bits : 0;
  const auto length = static_cast<unsigned>(count.bits);
  const uint64_t field = low_bits(base.bits >> offset.bits, length);
  if (op == Op::BitFieldInsert) return base.bits ^ (field ^ low_bits(inserted.bits, length)) << offset.bits;
  return op == Op::BitFieldSExtract ? as_bits(sign_extend(field, length)) : field;
}

FoldedBits integer_ternary(Op op, Scalar a, Scalar low, Scalar high) {
  if (op == Op::BitFieldSExtract || op == Op::BitFieldUExtract) return bit_field(op, a, {}, low, high);
  if (op == Op::GlslUClamp && low.bits <= high.bits) return std::clamp(a.bits, low.bits, high.bits);
  if (op == Op::GlslSClamp && as_signed(low) <= as_signed(high)) {
    return as_bits(std::clamp(as_signed(a), as_signed(low), as_signed(high)));
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint64_t> evaluate_integer(Op op, std::span<const Scalar> operands) {
  switch (operands.size()) {
    case 1: return integer_unary(op, operands[0]);
    case 2: return integer_binary(op, operands[0], operands[1]);
    case 3: return integer_ternary(op, operands[0], operands[1], operands[2]);
    case 4:
      return op == Op::BitFieldInsert ? bit_field(op, operands[0], operands[1], operands[2], operands[3])
                                      : std::nullopt;
    default: return std::nullopt;
  }
}

bool evaluate_integers(ConstantOperation& operation) {
  if (operation.op == Op::Any || operation.op == Op::All) {
    const Numbers& truths = operation.operands[0];
    const auto true_count = static_cast<uint32_t>(std::ranges::count(truths.bits, 1U));
    operation.result.bits[0] = (operation.op == Op::Any ? true_count != 0 : true_count == truths.count()) ? 1 : 0;
    return true;
  }
  return operation.for_each_component([&](uint32_t i) {
    const auto& all = operation.operands;
    const std::array<Scalar, ConstantOperation::max_operands> scalars = {all[0][i], all[1][i], all[2][i], all[3][i]};
    return evaluate_integer(operation.op, std::span(scalars).first(operation.operand_count));
  });
}

}  // namespace hone
