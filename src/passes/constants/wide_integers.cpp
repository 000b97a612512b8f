// Integer operations that look past their operands' width: carries, high products and dot products.
#include "ir/constants.h"
#include "passes/constants/operation.h"

namespace hone {
namespace {

/// 128 bits in two's complement.
struct WideInteger {
  uint64_t low = 0;
  uint64_t high = 0;

  static WideInteger extend(Scalar x, bool is_signed) {
    const int64_t value = sign_extend(x.bits, x.width);
    return is_signed && value < 0 ? WideInteger{static_cast<uint64_t>(value), UINT64_MAX} : WideInteger{x.bits, 0};
  }

  bool is_negative() const { return high >> 63 != 0; }
  bool fits(unsigned width, bool is_signed) const { return *this == extend({low_bits(low, width), width}, is_signed); }
  uint64_t bits_above(unsigned width) const { return width == 64 ? high : low >> width | high << (64 - width); }

  friend bool operator==(WideInteger, WideInteger) = default;

  friend WideInteger operator+(WideInteger a, WideInteger b) {
    const uint64_t sum = a.low + b.low;
    return {sum, a.high + b.high + (sum < a.low ? 1 : 0)};
  }

  friend WideInteger operator*(WideInteger a, WideInteger b) {
    const uint64_t a0 = low_bits(a.low, 32);
    const uint64_t b0 = low_bits(b.low, 32);
    const uint64_t a1 = a.low >> 32;
    const uint64_t b1 = b.low >> 32;
    const auto middle = [](uint64_t product) { return WideInteger{product << 32, product >> 32}; };
    return WideInteger{a0 * b0, a1 * b1 + a.low * b.high + a.high * b.low} + middle(a0 * b1) + middle(a1 * b0);
  }
};

void evaluate_extended(ConstantOperation& operation) {
  const Op op = operation.op;
  for (uint32_t i = 0; i < operation.result.count(); ++i) {
    const WideInteger a = WideInteger::extend(operation.operands[0][i], op == Op::SMulExtended);
    const WideInteger b = WideInteger::extend(operation.operands[1][i], op == Op::SMulExtended);
    if (op == Op::ISubBorrow) {
      operation.result.bits[i] = a.low - b.low;
      operation.second.bits[i] = a.low < b.low ? 1 : 0;
      continue;
    }
    const WideInteger whole = op == Op::IAddCarry ? a + b : a * b;
    operation.result.bits[i] = whole.low;
    operation.second.bits[i] = whole.bits_above(operation.result.width);
  }
}

/// A scalar factor holds four bytes.
Numbers dot_factor(const Numbers& operand) {
  if (operand.count() != 1) return operand;
  Numbers bytes{.width = 8, .rows = 4};
  for (uint32_t i = 0; i < bytes.rows; ++i) bytes.bits[i] = low_bits(operand.bits[0] >> 8 * i, 8);
  return bytes;
}

bool evaluate_integer_dot(ConstantOperation& operation, bool is_signed, bool second_is_signed) {
  const Numbers a = dot_factor(operation.operands[0]);
  const Numbers b = dot_factor(operation.operands[1]);
  const unsigned width = operation.result.width;
  WideInteger sum;
  bool overflows = false;
  for (uint32_t i = 0; i < a.count(); ++i) {
    const WideInteger product = WideInteger::extend(a[i], is_signed) * WideInteger::extend(b[i], second_is_signed);
    sum = sum + product;
    overflows |= !product.fits(width, is_signed) || !sum.fits(width, is_signed);
  }
  operation.result.bits[0] = sum.low;
  if (operation.operand_count == 2) return true;

  // Only the last addition saturates. An overflow before it is undefined.
  sum = sum + WideInteger::extend(operation.operands[2][0], is_signed);
  const uint64_t greatest = low_bits(UINT64_MAX, is_signed ? width - 1 : width);
  const uint64_t saturated = sum.is_negative() ? ~greatest : greatest;
  operation.result.bits[0] = sum.fits(width, is_signed) ? sum.low : saturated;
  return !overflows;
}

}  // namespace

bool evaluate_wide_integers(ConstantOperation& operation) {
  switch (operation.op) {
    case Op::IAddCarry:
    case Op::ISubBorrow:
    case Op::UMulExtended:
    case Op::SMulExtended: evaluate_extended(operation); return true;
    case Op::SDot:
    case Op::SDotAccSat: return evaluate_integer_dot(operation, true, true);
    case Op::UDot:
    case Op::UDotAccSat: return evaluate_integer_dot(operation, false, false);
    case Op::SUDot:
    case Op::SUDotAccSat: return evaluate_integer_dot(operation, true, false);
    default: return false;
  }
}

}  // namespace hone
