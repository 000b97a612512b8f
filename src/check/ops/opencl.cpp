// The instructions of OpenCL.std that have no counterpart in the core or in GLSL.std.450, and do not touch memory.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "check/ops/componentwise.h"
#include "check/ops/ops.h"

namespace hone::check {
namespace {

template <bool IsSigned>
uint64_t absolute_difference(Int a, Int b) {
  return (IsSigned ? a.s() < b.s() : a.u < b.u) ? b.u - a.u : a.u - b.u;
}

template <bool IsSigned, bool RoundsUp>
uint64_t average(Int a, Int b) {
  const auto half = [](Int x) { return IsSigned ? static_cast<uint64_t>(x.s() >> 1) : x.u >> 1; };
  return half(a) + half(b) + ((RoundsUp ? a.u | b.u : a.u & b.u) & 1);
}

template <bool IsSigned>
uint64_t saturating_multiply_add(Int a, Int b, Int c) {
  const uint64_t mask = low_bits(a.width);
  const Int low{(a.u * b.u + c.u) & mask, a.width};
  const uint64_t carry = low.u < c.u ? 1 : 0;
  const Int high{(multiply_high(a, b, IsSigned) + carry + (IsSigned && c.s() < 0 ? mask : 0)) & mask, a.width};
  if (high.u == (IsSigned && low.s() < 0 ? mask : 0)) return low.u;
  return IsSigned ? sign_bit(a.width) - (high.s() < 0 ? 0 : 1) : mask;
}

uint64_t rotate(Int a, Int b) {
  const uint64_t count = b.u % a.width;
  return count == 0 ? a.u : a.u << count | a.u >> (a.width - count);
}

// The result is up to the implementation unless both factors fit in 24 bits.
template <bool IsSigned>
void multiply_24(Alu& alu, const Instruction& in) {
  const bool adds = in.operands.size() > 2;
  const auto fits = [](Cell x) {
    return IsSigned ? sign_extend(x.bits, 24) == sign_extend(x.bits, 32) : x.bits >> 24 == 0;
  };
  map_cells<3>(alu, in, [=](Lane, Cell a, Cell b, Cell c) {
    if (!adds) c = {};
    return Cell{(a.bits * b.bits + c.bits) & low_bits(32),
                a.state | b.state | c.state | state_if(!fits(a) || !fits(b), State::Unsettled)};
  });
}

// A vector's condition is its top bit.
void select_by_sign(Alu& alu, const Instruction& in) {
  const uint64_t mask = in[2].cells == 1 ? ~uint64_t{0} : sign_bit(in[2].width());
  map_cells<3>(alu, in, [=](Lane, Cell if_clear, Cell if_set, Cell condition) {
    const Cell chosen = (condition.bits & mask) != 0 ? if_set : if_clear;
    return Cell{chosen.bits, chosen.state | condition.state};
  });
}

void shuffle(Alu& alu, const Instruction& in) {
  const size_t sources = in.op == Op::ClShuffle2 ? 2 : 1;
  const uint64_t length = std::max(in[0].cells, 1U);
  for (uint32_t component = 0; component < in.result.cells; ++component) {
    for (const Lane lane : alu.active) {
      const Cell index = alu.at(in[sources], component, lane);
      const Cell chosen = alu.at(in[index.bits / length % sources], index.bits % length, lane);
      alu.at(in.result, component, lane) = {chosen.bits, chosen.state | index.state};
    }
  }
}

Real next_after(Real x, Real toward) {
  if (std::isunordered(x.value, toward.value)) return x + toward;
  if (x.value == toward.value) return depending_on(toward, x);
  const Scalar format = x.unit->format();
  if (std::isinf(x.value)) return depending_on(x.with(std::copysign(largest_finite(format), x.value)), toward);
  const FPRoundingMode mode = toward.value > x.value ? FPRoundingMode::RTP : FPRoundingMode::RTN;
  const double direction = toward.value > x.value ? 1 : -1;
  const double start = x.value == 0 ? std::copysign(0, direction) : x.value;
  return depending_on(x.with(round_float(start, format, mode, direction)), toward);
}

template <bool IsMaximum>
Real by_magnitude(Real a, Real b) {
  if (std::abs(a.value) > std::abs(b.value)) return depending_on(IsMaximum ? a : b, depending_on(a, b));
  if (std::abs(a.value) < std::abs(b.value)) return depending_on(IsMaximum ? b : a, depending_on(a, b));
  return IsMaximum ? maximum(a, b) : minimum(a, b);
}

void integer_exponent(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in[0].scalar(), in);
  map_cells<1>(alu, in, [&](Lane, Cell cell) {
    const Real x = unit.read(cell);
    return Cell{static_cast<uint32_t>(std::ilogb(x.value)),
                x.state | state_if(x.value == 0 || std::isnan(x.value), State::Unsettled)};
  });
}

void make_nan(Alu& alu, const Instruction& in) {
  const uint64_t bits = encode_float(std::numeric_limits<double>::quiet_NaN(), in.result.scalar());
  map_cells<1>(alu, in, [=](Lane, Cell code) { return Cell{bits, code.state}; });
}

Calculation on_integers(Op op) {
  switch (op) {
    case Op::ClUAbs: return map_integers<1, [](Int a) { return a.u; }>;
    case Op::ClSAbsDiff: return map_integers<2, absolute_difference<true>>;
    case Op::ClUAbsDiff: return map_integers<2, absolute_difference<false>>;
    case Op::ClSAddSat: return map_integers<2, [](Int a, Int b) { return saturating_add(a, b, true); }>;
    case Op::ClUAddSat: return map_integers<2, [](Int a, Int b) { return saturating_add(a, b, false); }>;
    case Op::ClSSubSat: return map_integers<2, [](Int a, Int b) { return saturating_subtract(a, b, true); }>;
    case Op::ClUSubSat: return map_integers<2, [](Int a, Int b) { return saturating_subtract(a, b, false); }>;
    case Op::ClSHadd: return map_integers<2, average<true, false>>;
    case Op::ClUHadd: return map_integers<2, average<false, false>>;
    case Op::ClSRhadd: return map_integers<2, average<true, true>>;
    case Op::ClURhadd: return map_integers<2, average<false, true>>;
    case Op::ClClz:
      return map_integers<1, [](Int a) { return std::countl_zero(a.u) - (64 - static_cast<int>(a.width)); }>;
    case Op::ClCtz: return map_integers<1, [](Int a) { return std::countr_zero(a.u | ~low_bits(a.width)); }>;
    case Op::ClSMulHi: return map_integers<2, [](Int a, Int b) { return multiply_high(a, b, true); }>;
    case Op::ClUMulHi: return map_integers<2, [](Int a, Int b) { return multiply_high(a, b, false); }>;
    case Op::ClSMadHi: return map_integers<3, [](Int a, Int b, Int c) { return multiply_high(a, b, true) + c.u; }>;
    case Op::ClUMadHi: return map_integers<3, [](Int a, Int b, Int c) { return multiply_high(a, b, false) + c.u; }>;
    case Op::ClSMadSat: return map_integers<3, saturating_multiply_add<true>>;
    case Op::ClUMadSat: return map_integers<3, saturating_multiply_add<false>>;
    case Op::ClRotate: return map_integers<2, rotate>;
    case Op::ClSUpsample:
    case Op::ClUUpsample: return map_integers<2, [](Int high, Int low) { return high.u << high.width % 64 | low.u; }>;
    case Op::ClSMul24:
    case Op::ClSMad24: return multiply_24<true>;
    case Op::ClUMul24:
    case Op::ClUMad24: return multiply_24<false>;
    case Op::ClBitselect:
      return map_integers<3, [](Int a, Int b, Int mask) { return (a.u & ~mask.u) | (b.u & mask.u); }>;
    default: return nullptr;
  }
}

}  // namespace

Calculation opencl_calculation(Op op) {
  switch (op) {
    case Op::ClCopysign:
      return map_choice<2, [](Real a, Real b) { return depending_on(a.with(std::copysign(a.value, b.value)), b); }>;
    case Op::ClFdim:
      return map_reals<2, [](Real a, Real b) { return a.value <= b.value ? depending_on(a.with(0), b) : a - b; }>;
    case Op::ClFmod:
      return map_reals<2,
                       [](Real a, Real b) { return a.unit->rounded(std::fmod(a.value, b.value), a.state | b.state); }>;
    case Op::ClRemainder:
      return map_reals<2, [](Real a, Real b) {
        return a.unit->rounded(std::remainder(a.value, b.value), a.state | b.state);
      }>;
    case Op::ClLogb: return map_reals<1, [](Real x) { return x.unit->rounded(std::logb(x.value), x.state); }>;
    case Op::ClIlogb: return integer_exponent;
    case Op::ClMaxmag: return map_choice<2, by_magnitude<true>>;
    case Op::ClMinmag: return map_choice<2, by_magnitude<false>>;
    case Op::ClNextafter: return map_reals<2, next_after>;
    case Op::ClNan: return make_nan;
    case Op::ClSelect: return select_by_sign;
    case Op::ClShuffle:
    case Op::ClShuffle2: return shuffle;
    default: return on_integers(op);
  }
}

}  // namespace hone::check
