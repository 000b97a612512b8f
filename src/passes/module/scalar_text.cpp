#include "passes/module/scalar_text.h"

#include <charconv>
#include <cmath>
#include <memory>

#include "ir/constants.h"
#include "passes/constants/float_format.h"

namespace hone {
namespace {

/// Takes a sign off the text, and returns whether that was a minus.
bool take_sign(std::string_view& text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  return is_negative;
}

bool take_hex_prefix(std::string_view& text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  return is_hex;
}

/// All of the text, which has no sign.
template <class Number, class Base>
std::optional<Number> parse_digits(std::string_view text, Base base) {
  Number number{};
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, number, base);
  return error == std::errc{} && stop == end && !text.starts_with('-') ? std::optional(number) : std::nullopt;
}

std::optional<uint64_t> nearest_finite(const FloatFormat& format, double value) {
  if (!std::isfinite(value)) return std::nullopt;
  const double rounded = format.round(value, 0, spv::FPRoundingMode::RTE);
  return std::isfinite(rounded) ? std::optional(format.encode(rounded)) : std::nullopt;
}

std::optional<uint64_t> parse_decimal_float(const FloatFormat& format, std::string_view text) {
  std::optional<double> value = parse_digits<double>(text, std::chars_format::general);
  // By way of a double, a float would be rounded twice.
  const std::optional<float> single = parse_digits<float>(text, std::chars_format::general);
  if (format.width() == 32 && single) value = *single;
  return value ? nearest_finite(format, *value) : std::nullopt;
}

/// The exponent just above the greatest spells infinity and the NaNs, as in 0x1p+128 and 0x1.8p+128.
std::optional<uint64_t> parse_hex_float(const FloatFormat& format, std::string_view text) {
  const size_t mark = text.find_first_of("pP");
  if (mark == std::string_view::npos) return std::nullopt;
  std::string_view exponent_text = text.substr(mark + 1);
  const bool is_small = take_sign(exponent_text);
  const std::optional<uint16_t> magnitude = parse_digits<uint16_t>(exponent_text, 10);
  const std::optional<double> significand = parse_digits<double>(text.substr(0, mark), std::chars_format::hex);
  if (!magnitude || !significand || !std::isfinite(*significand)) return std::nullopt;
  const int exponent = is_small ? -*magnitude : *magnitude;
  if (*significand == 0 || std::ilogb(*significand) + exponent != format.greatest_exponent() + 1)
    return nearest_finite(format, std::ldexp(*significand, exponent));
  const std::optional<uint64_t> half = nearest_finite(format, std::ldexp(*significand, exponent - 1));
  return half ? std::optional(*half + format.encode(2) - format.encode(1)) : std::nullopt;
}

std::optional<uint64_t> parse_float(unsigned width, std::string_view text) {
  const FloatFormat format(width);
  const uint64_t sign = take_sign(text) ? format.encode(-0.0) : 0;
  const std::optional<uint64_t> bits =
      take_hex_prefix(text) ? parse_hex_float(format, text) : parse_decimal_float(format, text);
  return bits ? std::optional(*bits | sign) : std::nullopt;
}

/// The upper half of a float, rounded to nearest even.
std::optional<uint64_t> parse_bfloat16(std::string_view text) {
  constexpr uint64_t exponent_bits = 0x7F800000;
  const std::optional<uint64_t> bits = parse_float(32, text);
  if (!bits) return std::nullopt;
  if ((*bits & exponent_bits) == exponent_bits) return *bits >> 16;
  const uint64_t rounded = *bits + 0x7FFF + (*bits >> 16 & 1);
  return (rounded & exponent_bits) == exponent_bits ? std::nullopt : std::optional(rounded >> 16);
}

}  // namespace

std::optional<uint64_t> parse_integer(std::string_view text, unsigned width, bool is_signed) {
  const bool is_negative = take_sign(text);
  const bool is_hex = take_hex_prefix(text);
  const std::optional<uint64_t> magnitude = parse_digits<uint64_t>(text, is_hex ? 16 : text.starts_with('0') ? 8 : 10);
  if (!magnitude || (is_negative && !is_signed)) return std::nullopt;
  const uint64_t all_bits = low_bits(UINT64_MAX, width);
  const uint64_t greatest = is_negative ? all_bits / 2 + 1 : is_signed && !is_hex ? all_bits / 2 : all_bits;
  if (*magnitude > greatest) return std::nullopt;
  return (is_negative ? 0 - *magnitude : *magnitude) & all_bits;
}

std::optional<uint64_t> parse_scalar(const Inst& type, std::string_view text) {
  if (!is_scalar_type(type)) return std::nullopt;
  if (type.op == Op::TypeBool)
    return text == "true" || text == "false" ? std::optional<uint64_t>(text == "true") : std::nullopt;
  const Word width = type.literal(0);
  if (type.op == Op::TypeInt) return parse_integer(text, width, type.literal(1) != 0);
  if (type.literals().size() == 1) return FloatFormat::exists(width) ? parse_float(width, text) : std::nullopt;
  return type.literal_as<spv::FPEncoding>(1) == spv::FPEncoding::BFloat16KHR ? parse_bfloat16(text) : std::nullopt;
}

}  // namespace hone
