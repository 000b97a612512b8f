// Conversions, bitcasts and packing.
#include <algorithm>
#include <cmath>

#include "ir/constants.h"
#include "ir/decorations.h"
#include "passes/constants/operation.h"

namespace hone {
namespace {

using ConvertedBits = std::optional<uint64_t>;

uint64_t greatest_integer(unsigned width, bool is_signed) {
  return low_bits(UINT64_MAX, is_signed ? width - 1 : width);
}

bool is_saturated(const ConstantOperation& operation) {
  return has_decoration(operation.module, operation.value, spv::Decoration::SaturatedConversion);
}

ConvertedBits if_it_holds(const FloatUnit& unit, uint64_t bits) {
  return unit.holds() ? ConvertedBits(bits) : std::nullopt;
}

bool convert_integers(ConstantOperation& operation, bool from_signed, bool to_signed) {
  const bool saturates = from_signed != to_signed || is_saturated(operation);
  const uint64_t greatest = greatest_integer(operation.result.width, to_signed);
  return operation.for_each_component([&](uint32_t i) {
    const Scalar x = operation.operands[0][i];
    const int64_t value = sign_extend(x.bits, x.width);
    if (!from_signed || value >= 0) return saturates ? std::min(x.bits, greatest) : x.bits;
    const int64_t least = to_signed ? static_cast<int64_t>(~greatest) : 0;
    return static_cast<uint64_t>(saturates ? std::max(value, least) : value);
  });
}

bool floats_to_integers(ConstantOperation& operation, bool is_signed) {
  FloatUnit unit = operation.float_unit(operation.operands[0].width);
  const spv::FPRoundingMode mode = own_rounding(operation.module, operation.value).value_or(spv::FPRoundingMode::RTZ);
  const unsigned width = operation.result.width;
  const double end = std::ldexp(1, static_cast<int>(is_signed ? width - 1 : width));
  return operation.for_each_component([&](uint32_t i) {
    const double whole = round_to_integer(unit.read(operation.operands[0][i]).value, mode);
    if (whole >= (is_signed ? -end : 0) && whole < end) {
      return if_it_holds(unit,
                         is_signed ? static_cast<uint64_t>(static_cast<int64_t>(whole)) : static_cast<uint64_t>(whole));
    }
    unit.require(is_saturated(operation));
    const uint64_t greatest = greatest_integer(width, is_signed);
    if (whole > 0) return if_it_holds(unit, greatest);
    return if_it_holds(unit, is_signed && !std::isnan(whole) ? ~greatest : 0);
  });
}

bool integers_to_floats(ConstantOperation& operation, bool is_signed) {
  FloatUnit unit = operation.float_unit(operation.result.width);
  return operation.for_each_component([&](uint32_t i) {
    const Scalar x = operation.operands[0][i];
    // A double holds each half exactly, so their sum is rounded only once.
    const int64_t value = sign_extend(x.bits, x.width);
    const double high = is_signed ? static_cast<double>(value >> 32) : static_cast<double>(x.bits >> 32);
    const auto low = static_cast<double>(low_bits(is_signed ? static_cast<uint64_t>(value) : x.bits, 32));
    const uint64_t bits = unit.write(unit.add(high * 0x1p32, low));
    return if_it_holds(unit, bits);
  });
}

ConvertedBits convert_float(const ConstantOperation& operation, Scalar x, unsigned width) {
  FloatUnit from = operation.float_unit(x.width);
  FloatUnit to = operation.float_unit(width);
  const uint64_t bits = to.write(to.rounded(from.read(x).value));
  to.require(from.holds() && !is_saturated(operation));
  return if_it_holds(to, bits);
}

ConvertedBits quantize_to_half(const ConstantOperation& operation, Scalar x) {
  constexpr double greatest_denormal = 0x3FFp-24;
  constexpr double least_normal = 0x1p-14;
  constexpr double greatest = 65504;
  FloatUnit unit = operation.float_unit(x.width);
  FloatUnit half = operation.float_unit(16);
  const double value = unit.read(x).value;
  const double size = std::fabs(value);
  if (size <= greatest_denormal) return if_it_holds(unit, unit.write(unit.exact(std::copysign(0, value))));
  const double rounded = half.rounded(value).value;
  // At both ends of the range it is open whether rounding comes first.
  unit.require(half.holds() && !(size < least_normal) && (!(size > greatest) || std::isinf(rounded)));
  return if_it_holds(unit, unit.write(unit.exact(rounded)));
}

/// Lays the components end to end, lowest first, and cuts them to another width.
bool regroup_bits(const Numbers& from, Numbers& to) {
  if (from.count() * from.width != to.count() * to.width) return false;
  if (std::max(from.width, to.width) % std::min(from.width, to.width) != 0) return false;
  const unsigned piece = std::min(from.width, to.width);
  for (unsigned position = 0; position < from.count() * from.width; position += piece) {
    to.bits[position / to.width] |= low_bits(from.bits[position / from.width] >> position % from.width, piece)
                                    << position % to.width;
  }
  return true;
}

template <class Encode>
bool pack_fields(ConstantOperation& operation, unsigned width, Encode encode) {
  Numbers fields{.width = width, .rows = 32 / width};
  for (uint32_t i = 0; i < fields.rows; ++i) {
    const ConvertedBits bits = encode(operation.operands[0][i]);
    if (!bits) return false;
    fields.bits[i] = *bits;
  }
  return regroup_bits(fields, operation.result);
}

template <class Decode>
bool unpack_fields(ConstantOperation& operation, unsigned width, Decode decode) {
  Numbers fields{.width = width, .rows = 32 / width};
  return regroup_bits(operation.operands[0], fields) &&
         operation.for_each_component([&](uint32_t i) { return decode(fields[i]); });
}

bool pack_normalized(ConstantOperation& operation, unsigned width, bool is_signed) {
  FloatUnit unit = operation.float_unit(32);
  const auto scale = static_cast<double>(greatest_integer(width, is_signed));
  return pack_fields(operation, width, [&](Scalar x) -> ConvertedBits {
    const double value = std::clamp(unit.read(x).value, is_signed ? -1.0 : 0.0, 1.0);
    // A device may or may not round the product before it rounds to an integer.
    const std::optional<double> whole = round_either_way(value * scale);
    if (!whole || whole != round_either_way(unit.multiply(value, scale).value)) return std::nullopt;
    return if_it_holds(unit, static_cast<uint64_t>(static_cast<int64_t>(*whole)));
  });
}

bool unpack_normalized(ConstantOperation& operation, unsigned width, bool is_signed) {
  FloatUnit unit = operation.float_unit(32);
  const auto scale = static_cast<double>(greatest_integer(width, is_signed));
  return unpack_fields(operation, width, [&](Scalar field) {
    const double value =
        is_signed ? static_cast<double>(sign_extend(field.bits, width)) : static_cast<double>(field.bits);
    const uint64_t bits = unit.write(unit.divide(std::max(value, -scale), scale));
    return if_it_holds(unit, bits);
  });
}

bool pack_double(ConstantOperation& operation) {
  // Which double stands for the bits of an infinity or a NaN is unspecified.
  return regroup_bits(operation.operands[0], operation.result) &&
         std::isfinite(FloatFormat(64).decode(operation.result.bits[0]));
}

}  // namespace

bool evaluate_conversion(ConstantOperation& operation) {
  const Numbers& source = operation.operands[0];
  switch (operation.op) {
    case Op::UConvert: return convert_integers(operation, false, false);
    case Op::SConvert: return convert_integers(operation, true, true);
    case Op::SatConvertSToU: return convert_integers(operation, true, false);
    case Op::SatConvertUToS: return convert_integers(operation, false, true);
    case Op::ConvertFToU: return floats_to_integers(operation, false);
    case Op::ConvertFToS: return floats_to_integers(operation, true);
    case Op::ConvertUToF: return integers_to_floats(operation, false);
    case Op::ConvertSToF: return integers_to_floats(operation, true);
    case Op::FConvert:
      return operation.for_each_component(
          [&](uint32_t i) { return convert_float(operation, source[i], operation.result.width); });
    case Op::QuantizeToF16:
      return operation.for_each_component([&](uint32_t i) { return quantize_to_half(operation, source[i]); });
    case Op::Bitcast:
    case Op::GlslUnpackDouble2x32: return regroup_bits(source, operation.result);
    case Op::GlslPackDouble2x32: return pack_double(operation);
    case Op::GlslPackHalf2x16:
      return pack_fields(operation, 16, [&](Scalar x) { return convert_float(operation, x, 16); });
    case Op::GlslUnpackHalf2x16:
      return unpack_fields(operation, 16, [&](Scalar x) { return convert_float(operation, x, 32); });
    case Op::GlslPackSnorm4x8: return pack_normalized(operation, 8, true);
    case Op::GlslPackUnorm4x8: return pack_normalized(operation, 8, false);
    case Op::GlslPackSnorm2x16: return pack_normalized(operation, 16, true);
    case Op::GlslPackUnorm2x16: return pack_normalized(operation, 16, false);
    case Op::GlslUnpackSnorm4x8: return unpack_normalized(operation, 8, true);
    case Op::GlslUnpackUnorm4x8: return unpack_normalized(operation, 8, false);
    case Op::GlslUnpackSnorm2x16: return unpack_normalized(operation, 16, true);
    case Op::GlslUnpackUnorm2x16: return unpack_normalized(operation, 16, false);
    default: return false;
  }
}

}  // namespace hone
