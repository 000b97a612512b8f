// Conversions, bit casts, and GLSL's packing functions.
#include <algorithm>
#include <cmath>

#include "check/ops/componentwise.h"
#include "check/ops/ops.h"
#include "check/run/outcome.h"

namespace hone::check {
namespace {

uint64_t largest_integer(unsigned width, bool is_signed) { return low_bits(is_signed ? width - 1 : width); }

template <bool FromSigned, bool ToSigned>
void convert_integer(Alu& alu, const Instruction& in) {
  const unsigned from = in[0].width();
  const unsigned to = in.result.width();
  const bool saturates = in.modifiers.saturated || FromSigned != ToSigned;
  map_cells<1>(alu, in, [=](Lane, Cell x) {
    const int64_t value = sign_extend(x.bits, from);
    uint64_t bits = x.bits;
    if (FromSigned && value < 0) {
      const int64_t least = ToSigned ? sign_extend(sign_bit(to), to) : 0;
      bits = static_cast<uint64_t>(saturates ? std::max(value, least) : value);
    } else if (saturates) {
      bits = std::min(bits, largest_integer(to, ToSigned));
    }
    return Cell{bits & low_bits(to), x.state};
  });
}

double round_to_integer(double value, FPRoundingMode mode) {
  switch (mode) {
    case FPRoundingMode::RTE: return std::nearbyint(value);
    case FPRoundingMode::RTP: return std::ceil(value);
    case FPRoundingMode::RTN: return std::floor(value);
    default: return std::trunc(value);
  }
}

template <bool IsSigned>
void float_to_integer(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in[0].scalar(), in);
  const unsigned width = in.result.width();
  const double end = std::ldexp(1.0, static_cast<int>(IsSigned ? width - 1 : width));
  const double least = IsSigned ? -end : 0;
  const FPRoundingMode mode = in.modifiers.rounding.value_or(FPRoundingMode::RTZ);
  map_cells<1>(alu, in, [&](Lane lane, Cell cell) {
    const Real x = unit.read(cell);
    if (x.state != State::Defined) {
      if (!in.modifiers.saturated) alu.doubt(lane, in);
      return Cell{0, x.state};
    }
    const double whole = round_to_integer(x.value, mode);
    if (whole >= least && whole < end) {
      return Cell{(IsSigned ? static_cast<uint64_t>(static_cast<int64_t>(whole)) : static_cast<uint64_t>(whole)) &
                  low_bits(width)};
    }
    if (!in.modifiers.saturated) return alu.misbehave(lane, in, "converts a float that is out of range");
    if (whole >= end) return Cell{largest_integer(width, IsSigned)};
    return Cell{IsSigned && whole < least ? sign_bit(width) : 0};
  });
}

template <bool IsSigned>
void integer_to_float(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in.result.scalar(), in);
  const unsigned width = in[0].width();
  map_cells<1>(alu, in, [&](Lane, Cell x) {
    const bool is_negative = IsSigned && sign_extend(x.bits, width) < 0;
    const uint64_t magnitude = is_negative ? (0 - x.bits) & low_bits(width) : x.bits;
    // Each half is exact as a double, so what their sum loses can be told.
    const auto high = static_cast<double>(magnitude & ~low_bits(32));
    const auto low = static_cast<double>(magnitude & low_bits(32));
    const double sum = high + low;
    const double sign = is_negative ? -1 : 1;
    return unit.write(unit.rounded(sign * sum, x.state, sign * (low - (sum - high))));
  });
}

void convert_float(Alu& alu, const Instruction& in) {
  const FloatUnit from = alu.float_unit(in[0].scalar(), in);
  const FloatUnit to = alu.float_unit(in.result.scalar(), in);
  const double largest = largest_finite(to.format());
  map_cells<1>(alu, in, [&](Lane, Cell cell) {
    const Real x = from.read_for_ordering(cell);
    return to.write(to.rounded(in.modifiers.saturated ? std::clamp(x.value, -largest, largest) : x.value, x.state));
  });
}

Real to_half(Alu& alu, const Instruction& in, const FloatUnit& half, Cell cell) {
  const Real x = alu.float_unit(in[0].scalar(), in).read(cell);
  return half.rounded(x.value, x.state);
}

void quantize(Alu& alu, const Instruction& in) {
  const FloatUnit half = alu.float_unit(Scalar::F16, in);
  const FloatUnit unit = alu.float_unit(in.result.scalar(), in);
  map_cells<1>(alu, in, [&](Lane, Cell cell) {
    const Real x = to_half(alu, in, half, cell);
    return unit.write(std::abs(x.value) < smallest_normal(Scalar::F16) ? x.with(std::copysign(0, x.value)) : x);
  });
}

/// Lays the operand's components end to end, lowest first, and cuts them to the result's width.
void bitcast(Alu& alu, const Instruction& in) {
  const unsigned from = in[0].width();
  const unsigned to = in.result.width();
  const bool exposes_pointer = in[0].scalar() == Scalar::Pointer && in.result.scalar() != Scalar::Pointer;
  const auto source = [&](size_t component, Lane lane) {
    if (component >= in[0].cells) return Cell{};
    const Cell cell = alu.at(in[0], component, lane);
    return exposes_pointer ? seen_from_outside(cell, Scalar::Pointer) : cell;
  };
  for (size_t component = 0; component < in.result.cells; ++component) {
    for (const Lane lane : alu.active) {
      Cell result;
      for (size_t done = 0; done < to; done += from) {
        const size_t position = component * to + done;
        const Cell part = source(position / from, lane);
        result = {result.bits | part.bits >> position % from << done, result.state | part.state};
      }
      alu.at(in.result, component, lane) = {result.bits & low_bits(to), result.state};
    }
  }
}

void pointer_to_integer(Alu& alu, const Instruction& in) {
  const uint64_t mask = low_bits(in.result.width());
  map_cells<1>(alu, in, [=](Lane, Cell x) { return Cell{x.bits & mask, seen_from_outside(x, Scalar::Pointer).state}; });
}

template <unsigned Width, class Encode>
void pack(Alu& alu, const Instruction& in, Encode encode) {
  for (const Lane lane : alu.active) {
    Cell packed;
    for (unsigned i = 0; i < 32 / Width; ++i) {
      const Cell field = encode(alu.at(in[0], i, lane));
      packed = {packed.bits | (field.bits & low_bits(Width)) << i * Width, packed.state | field.state};
    }
    alu.at(in.result, 0, lane) = packed;
  }
}

template <unsigned Width, class Decode>
void unpack(Alu& alu, const Instruction& in, Decode decode) {
  for (const Lane lane : alu.active) {
    const Cell packed = alu.at(in[0], 0, lane);
    for (unsigned i = 0; i < 32 / Width; ++i) {
      alu.at(in.result, i, lane) = decode(Cell{packed.bits >> i * Width & low_bits(Width), packed.state});
    }
  }
}

template <unsigned Width, bool IsSigned>
void pack_normalized(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(Scalar::F32, in).loosened();
  pack<Width>(alu, in, [&](Cell cell) {
    const Real x = unit.read_for_ordering(cell);
    if (std::isnan(x.value)) return undefined_cell;
    const Real scaled =
        static_cast<double>(largest_integer(Width, IsSigned)) * x.with(std::clamp(x.value, IsSigned ? -1.0 : 0.0, 1.0));
    const bool is_tie = scaled.value - std::floor(scaled.value) == 0.5;
    return Cell{static_cast<uint64_t>(std::llround(scaled.value)), x.state | state_if(is_tie, State::Unsettled)};
  });
}

template <unsigned Width, bool IsSigned>
void unpack_normalized(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(Scalar::F32, in);
  unpack<Width>(alu, in, [&](Cell field) {
    const double value =
        IsSigned ? static_cast<double>(sign_extend(field.bits, Width)) : static_cast<double>(field.bits);
    return unit.write(
        unit.approximate(std::max(value / static_cast<double>(largest_integer(Width, IsSigned)), -1.0), field.state));
  });
}

void pack_halves(Alu& alu, const Instruction& in) {
  const FloatUnit half = alu.float_unit(Scalar::F16, in);
  pack<16>(alu, in, [&](Cell cell) { return half.write(to_half(alu, in, half, cell)); });
}

void unpack_halves(Alu& alu, const Instruction& in) {
  const FloatUnit half = alu.float_unit(Scalar::F16, in);
  const FloatUnit unit = alu.float_unit(Scalar::F32, in);
  unpack<16>(alu, in, [&](Cell field) { return unit.write(half.read_for_ordering(field)); });
}

}  // namespace

Calculation conversion_calculation(Op op) {
  switch (op) {
    case Op::UConvert:
    case Op::ConvertUToPtr: return convert_integer<false, false>;
    case Op::SConvert: return convert_integer<true, true>;
    case Op::SatConvertSToU: return convert_integer<true, false>;
    case Op::SatConvertUToS: return convert_integer<false, true>;
    case Op::ConvertFToU: return float_to_integer<false>;
    case Op::ConvertFToS: return float_to_integer<true>;
    case Op::ConvertUToF: return integer_to_float<false>;
    case Op::ConvertSToF: return integer_to_float<true>;
    case Op::FConvert: return convert_float;
    case Op::QuantizeToF16: return quantize;
    case Op::ConvertPtrToU: return pointer_to_integer;
    case Op::Bitcast:
    case Op::GlslPackDouble2x32:
    case Op::GlslUnpackDouble2x32: return bitcast;
    case Op::GlslPackSnorm4x8: return pack_normalized<8, true>;
    case Op::GlslPackUnorm4x8: return pack_normalized<8, false>;
    case Op::GlslPackSnorm2x16: return pack_normalized<16, true>;
    case Op::GlslPackUnorm2x16: return pack_normalized<16, false>;
    case Op::GlslPackHalf2x16: return pack_halves;
    case Op::GlslUnpackSnorm4x8: return unpack_normalized<8, true>;
    case Op::GlslUnpackUnorm4x8: return unpack_normalized<8, false>;
    case Op::GlslUnpackSnorm2x16: return unpack_normalized<16, true>;
    case Op::GlslUnpackUnorm2x16: return unpack_normalized<16, false>;
    case Op::GlslUnpackHalf2x16: return unpack_halves;
    default: return nullptr;
  }
}

}  // namespace hone::check
