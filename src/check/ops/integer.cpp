// Integer and Boolean instructions of the core and of GLSL.std.450.
#include <algorithm>
#include <bit>

#include "check/ops/componentwise.h"
#include "check/ops/ops.h"

namespace hone::check {
namespace {

bool is_negative(uint64_t bits, unsigned width) { return (bits & sign_bit(width)) != 0; }

bool wraps(Op op, Int a, Int b, uint64_t result, bool is_signed) {
  const unsigned width = a.width;
  switch (op) {
    case Op::IAdd: return saturating_add(a, b, is_signed) != result;
    case Op::ISub: return saturating_subtract(a, b, is_signed) != result;
    case Op::SNegate: return is_signed && a.u == sign_bit(width);
    case Op::IMul:
      return multiply_high(a, b, is_signed) != (is_signed && is_negative(result, width) ? low_bits(width) : 0);
    default: return b.u < width && (is_signed ? sign_extend(result, width) >> b.u != a.s() : result >> b.u != a.u);
  }
}

void check_wrapping(Alu& alu, const Instruction& in) {
  const Modifiers& modifiers = in.modifiers;
  if (!modifiers.no_signed_wrap && !modifiers.no_unsigned_wrap) return;
  for (uint32_t component = 0; component < in.result.cells; ++component) {
    for (const Lane lane : alu.active) {
      Cell& result = alu.at(in.result, component, lane);
      const Int a{alu.at(in[0], component, lane).bits, in.result.width()};
      const Int b{alu.at(in[1], component, lane).bits, in.result.width()};
      if (!result.defined()) {
        alu.doubt(lane, in);
      } else if ((modifiers.no_signed_wrap && wraps(in.op, a, b, result.bits, true)) ||
                 (modifiers.no_unsigned_wrap && wraps(in.op, a, b, result.bits, false))) {
        result = alu.misbehave(lane, in, "wraps, though its decoration says that it does not");
      }
    }
  }
}

template <size_t Arity, auto Compute>
void wrapping(Alu& alu, const Instruction& in) {
  map_integers<Arity, Compute>(alu, in);
  check_wrapping(alu, in);
}

template <auto Compute>
void shift(Alu& alu, const Instruction& in) {
  const unsigned width = in.result.width();
  map_cells<2>(alu, in, [=](Lane, Cell value, Cell count) {
    if (count.bits >= width) return Cell{0, count.state == State::Unsettled ? State::Unsettled : State::Poison};
    return Cell{static_cast<uint64_t>(Compute(Int{value.bits, width}, count.bits)) & low_bits(width),
                value.state | count.state};
  });
  if (in.op == Op::ShiftLeftLogical) check_wrapping(alu, in);
}

template <bool IsSigned, auto Compute>
void division(Alu& alu, const Instruction& in) {
  const unsigned width = in.result.width();
  const uint64_t mask = low_bits(width);
  map_cells<2>(alu, in, [&](Lane lane, Cell a, Cell b) {
    const bool is_minus_one = IsSigned && (b.bits & mask) == mask;
    if (!b.defined() || (is_minus_one && !a.defined())) {
      alu.doubt(lane, in);
      return Cell{0, a.state | b.state};
    }
    if ((b.bits & mask) == 0) return alu.misbehave(lane, in, "divides by zero");
    if (is_minus_one && (a.bits & mask) == sign_bit(width)) return alu.misbehave(lane, in, "overflows");
    return Cell{static_cast<uint64_t>(Compute(Int{a.bits, width}, Int{b.bits, width})) & mask, a.state};
  });
}

int64_t signed_modulo(Int a, Int b) {
  const int64_t remainder = a.s() % b.s();
  return remainder != 0 && (remainder < 0) != (b.s() < 0) ? remainder + b.s() : remainder;
}

// An operand that decides the result alone hides an undefined partner, but not a poisoned one.
template <bool IsAnd>
void and_or(Alu& alu, const Instruction& in) {
  const uint64_t decisive = IsAnd ? 0 : low_bits(in.result.width());
  map_cells<2>(alu, in, [=](Lane, Cell a, Cell b) {
    const State state = a.state | b.state;
    const bool is_decided =
        state == State::Undefined && ((a.defined() && a.bits == decisive) || (b.defined() && b.bits == decisive));
    return Cell{IsAnd ? a.bits & b.bits : a.bits | b.bits, is_decided ? State::Defined : state};
  });
}

template <bool IsSigned>
void clamp(Alu& alu, const Instruction& in) {
  // Flipping the sign bit turns the signed order into the unsigned one.
  const uint64_t flip = IsSigned ? sign_bit(in.result.width()) : 0;
  map_cells<3>(alu, in, [=](Lane, Cell x, Cell low, Cell high) {
    return Cell{std::min(std::max(x.bits ^ flip, low.bits ^ flip), high.bits ^ flip) ^ flip,
                x.state | low.state | high.state | state_if((low.bits ^ flip) > (high.bits ^ flip), State::Undefined)};
  });
}

State field_state(Cell offset, Cell count, unsigned width) {
  const bool fits = offset.bits <= width && count.bits <= width - offset.bits;
  return offset.state | count.state | state_if(!fits, State::Undefined);
}

void insert_field(Alu& alu, const Instruction& in) {
  const unsigned width = in.result.width();
  map_cells<4>(alu, in, [=](Lane, Cell base, Cell field, Cell offset, Cell count) {
    const uint64_t mask = low_bits(count.bits) << offset.bits % 64 & low_bits(width);
    return Cell{(base.bits & ~mask) | (field.bits << offset.bits % 64 & mask),
                base.state | field.state | field_state(offset, count, width)};
  });
}

template <bool IsSigned>
void extract_field(Alu& alu, const Instruction& in) {
  const unsigned width = in.result.width();
  map_cells<3>(alu, in, [=](Lane, Cell base, Cell offset, Cell count) {
    uint64_t field = base.bits >> offset.bits % 64 & low_bits(count.bits);
    if (IsSigned && count.bits != 0 && count.bits <= width) {
      field = static_cast<uint64_t>(sign_extend(field, static_cast<unsigned>(count.bits)));
    }
    return Cell{field & low_bits(width), base.state | field_state(offset, count, width)};
  });
}

uint64_t reverse_bits(Int a) {
  uint64_t reversed = 0;
  for (unsigned i = 0; i < a.width; ++i) reversed = reversed << 1 | (a.u >> i & 1);
  return reversed;
}

int highest_bit(uint64_t bits) { return 63 - std::countl_zero(bits); }

/// For the instructions whose result is a struct of a low and a high half.
template <auto Low, auto High>
void extended(Alu& alu, const Instruction& in) {
  const unsigned width = in[0].width();
  const uint32_t count = in[0].cells;
  for (uint32_t component = 0; component < count; ++component) {
    for (const Lane lane : alu.active) {
      const Cell a = alu.at(in[0], component, lane);
      const Cell b = alu.at(in[1], component, lane);
      alu.at(in.result, component, lane) = {Low(a.bits, b.bits) & low_bits(width), a.state | b.state};
      alu.at(in.result, count + component, lane) = {static_cast<uint64_t>(High(Int{a.bits, width}, Int{b.bits, width})),
                                                    a.state | b.state};
    }
  }
}

void integer_dot(Alu& alu, const Instruction& in) {
  const bool accumulates = in.op == Op::SDotAccSat || in.op == Op::UDotAccSat || in.op == Op::SUDotAccSat;
  const bool first_is_signed = in.op != Op::UDot && in.op != Op::UDotAccSat;
  const bool second_is_signed = in.op == Op::SDot || in.op == Op::SDotAccSat;
  const bool is_packed = in[0].cells == 1;
  const unsigned width = in.result.width();
  for (const Lane lane : alu.active) {
    Cell sum;
    const auto factor = [&](const Operand& operand, uint32_t i, bool is_signed) {
      const Cell cell = alu.at(operand, i, lane);
      sum.state |= cell.state;
      const Int part = is_packed ? Int{cell.bits >> 8 * i & 0xFF, 8} : Int{cell.bits, operand.width()};
      return is_signed ? static_cast<uint64_t>(part.s()) : part.u;
    };
    for (uint32_t i = 0; i < (is_packed ? 4 : in[0].cells); ++i) {
      sum.bits += factor(in[0], i, first_is_signed) * factor(in[1], i, second_is_signed);
    }
    sum.bits &= low_bits(width);
    if (accumulates) {
      const Cell start = alu.at(in[2], 0, lane);
      sum = {saturating_add({sum.bits, width}, {start.bits, width}, first_is_signed), sum.state | start.state};
    }
    alu.at(in.result, 0, lane) = sum;
  }
}

Calculation integer_arithmetic(Op op) {
  constexpr auto sum = [](uint64_t a, uint64_t b) { return a + b; };
  constexpr auto difference = [](uint64_t a, uint64_t b) { return a - b; };
  constexpr auto product = [](uint64_t a, uint64_t b) { return a * b; };
  switch (op) {
    case Op::IAdd: return wrapping<2, [](Int a, Int b) { return a.u + b.u; }>;
    case Op::ISub: return wrapping<2, [](Int a, Int b) { return a.u - b.u; }>;
    case Op::IMul: return wrapping<2, [](Int a, Int b) { return a.u * b.u; }>;
    case Op::SNegate: return wrapping<1, [](Int a) { return 0 - a.u; }>;
    case Op::UDiv: return division<false, [](Int a, Int b) { return a.u / b.u; }>;
    case Op::UMod: return division<false, [](Int a, Int b) { return a.u % b.u; }>;
    case Op::SDiv: return division<true, [](Int a, Int b) { return a.s() / b.s(); }>;
    case Op::SRem: return division<true, [](Int a, Int b) { return a.s() % b.s(); }>;
    case Op::SMod: return division<true, signed_modulo>;
    case Op::IAddCarry: return extended<sum, [](Int a, Int b) { return ((a.u + b.u) & low_bits(a.width)) < a.u; }>;
    case Op::ISubBorrow: return extended<difference, [](Int a, Int b) { return a.u < b.u; }>;
    case Op::UMulExtended: return extended<product, [](Int a, Int b) { return multiply_high(a, b, false); }>;
    case Op::SMulExtended: return extended<product, [](Int a, Int b) { return multiply_high(a, b, true); }>;
    case Op::SDot:
    case Op::UDot:
    case Op::SUDot:
    case Op::SDotAccSat:
    case Op::UDotAccSat:
    case Op::SUDotAccSat: return integer_dot;
    case Op::GlslSAbs:
    case Op::ClSAbs: return map_integers<1, [](Int a) { return a.s() < 0 ? 0 - a.u : a.u; }>;
    case Op::GlslSSign: return map_integers<1, [](Int a) { return std::clamp<int64_t>(a.s(), -1, 1); }>;
    case Op::GlslUMin:
    case Op::ClUMin: return map_integers<2, [](Int a, Int b) { return std::min(a.u, b.u); }>;
    case Op::GlslUMax:
    case Op::ClUMax: return map_integers<2, [](Int a, Int b) { return std::max(a.u, b.u); }>;
    case Op::GlslSMin:
    case Op::ClSMin: return map_integers<2, [](Int a, Int b) { return std::min(a.s(), b.s()); }>;
    case Op::GlslSMax:
    case Op::ClSMax: return map_integers<2, [](Int a, Int b) { return std::max(a.s(), b.s()); }>;
    case Op::GlslUClamp:
    case Op::ClUClamp: return clamp<false>;
    case Op::GlslSClamp:
    case Op::ClSClamp: return clamp<true>;
    default: return nullptr;
  }
}

Calculation bitwise(Op op) {
  switch (op) {
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return and_or<true>;
    case Op::BitwiseOr:
    case Op::LogicalOr: return and_or<false>;
    case Op::BitwiseXor: return map_integers<2, [](Int a, Int b) { return a.u ^ b.u; }>;
    case Op::Not:
    case Op::LogicalNot: return map_integers<1, [](Int a) { return ~a.u; }>;
    case Op::ShiftLeftLogical: return shift<[](Int a, uint64_t count) { return a.u << count; }>;
    case Op::ShiftRightLogical: return shift<[](Int a, uint64_t count) { return (a.u >> count); }>;
    case Op::ShiftRightArithmetic: return shift<[](Int a, uint64_t count) { return (a.s() >> count); }>;
    case Op::BitFieldInsert: return insert_field;
    case Op::BitFieldSExtract: return extract_field<true>;
    case Op::BitFieldUExtract: return extract_field<false>;
    case Op::BitReverse: return map_integers<1, reverse_bits>;
    case Op::BitCount:
    case Op::ClPopcount: return map_integers<1, [](Int a) { return std::popcount(a.u); }>;
    case Op::GlslFindILsb: return map_integers<1, [](Int a) { return highest_bit(a.u & (0 - a.u)); }>;
    case Op::GlslFindUMsb: return map_integers<1, [](Int a) { return highest_bit(a.u); }>;
    case Op::GlslFindSMsb:
      return map_integers<1, [](Int a) { return highest_bit(a.s() < 0 ? ~a.u & low_bits(a.width) : a.u); }>;
    default: return nullptr;
  }
}

Calculation comparison(Op op) {
  switch (op) {
    case Op::IEqual:
    case Op::LogicalEqual:
    case Op::PtrEqual: return map_integers<2, [](Int a, Int b) { return a.u == b.u; }>;
    case Op::INotEqual:
    case Op::LogicalNotEqual:
    case Op::PtrNotEqual: return map_integers<2, [](Int a, Int b) { return a.u != b.u; }>;
    case Op::ULessThan: return map_integers<2, [](Int a, Int b) { return a.u < b.u; }>;
    case Op::ULessThanEqual: return map_integers<2, [](Int a, Int b) { return a.u <= b.u; }>;
    case Op::UGreaterThan: return map_integers<2, [](Int a, Int b) { return b.u < a.u; }>;
    case Op::UGreaterThanEqual: return map_integers<2, [](Int a, Int b) { return a.u >= b.u; }>;
    case Op::SLessThan: return map_integers<2, [](Int a, Int b) { return a.s() < b.s(); }>;
    case Op::SLessThanEqual: return map_integers<2, [](Int a, Int b) { return a.s() <= b.s(); }>;
    case Op::SGreaterThan: return map_integers<2, [](Int a, Int b) { return b.s() < a.s(); }>;
    case Op::SGreaterThanEqual: return map_integers<2, [](Int a, Int b) { return a.s() >= b.s(); }>;
    default: return nullptr;
  }
}

}  // namespace

uint64_t multiply_high(Int a, Int b, bool is_signed) {
  uint64_t high = 0;
  if (a.width < 64) {
    high = a.u * b.u >> a.width;
  } else {
    const uint64_t half = low_bits(32);
    const uint64_t first = (a.u >> 32) * (b.u & half) + ((a.u & half) * (b.u & half) >> 32);
    const uint64_t second = (a.u & half) * (b.u >> 32) + (first & half);
    high = (a.u >> 32) * (b.u >> 32) + (first >> 32) + (second >> 32);
  }
  if (is_signed) high -= (a.s() < 0 ? b.u : 0) + (b.s() < 0 ? a.u : 0);
  return high & low_bits(a.width);
}

uint64_t saturating_add(Int a, Int b, bool is_signed) {
  const uint64_t sum = (a.u + b.u) & low_bits(a.width);
  if (!is_signed) return sum < a.u ? low_bits(a.width) : sum;
  const bool overflows = is_negative((a.u ^ sum) & (b.u ^ sum), a.width);
  return overflows ? sign_bit(a.width) - (a.s() < 0 ? 0 : 1) : sum;
}

uint64_t saturating_subtract(Int a, Int b, bool is_signed) {
  const uint64_t difference = (a.u - b.u) & low_bits(a.width);
  if (!is_signed) return a.u < b.u ? 0 : difference;
  const bool overflows = is_negative((a.u ^ b.u) & (a.u ^ difference), a.width);
  return overflows ? sign_bit(a.width) - (a.s() < 0 ? 0 : 1) : difference;
}

Calculation integer_calculation(Op op) {
  if (const Calculation found = integer_arithmetic(op)) return found;
  if (const Calculation found = bitwise(op)) return found;
  return comparison(op);
}

}  // namespace hone::check
