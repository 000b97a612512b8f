#include "check/specialization.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "check/describe.h"

namespace hone::check {
namespace {

// Each setting means translating the module again, so consecutive seeds share one.
constexpr uint64_t seeds_per_setting = 3;

enum class Variation : uint8_t { None, AboutOne, AboutHalf };

Variation variation_for(uint64_t seed) {
  constexpr std::array cycle = {Variation::None, Variation::AboutOne, Variation::AboutHalf, Variation::None,
                                Variation::AboutOne};
  return cycle[seed / seeds_per_setting % cycle.size()];
}

Scalar scalar_of(const Statement& type) {
  if (type.op == Op::TypeInt) return integer_scalar(type[0]);
  return type.op == Op::TypeFloat ? float_scalar(type) : Scalar::Bool;
}

std::optional<uint64_t> parse_value(std::string_view text, Scalar scalar) {
  if (text == "true" || text == "false") {
    return scalar == Scalar::Bool ? std::optional<uint64_t>(text == "true" ? 1 : 0) : std::nullopt;
  }
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  const char* const first = text.data();
  const char* const last = first + text.size();
  if (is_float(scalar)) {
    double value = 0;
    const auto [end, error] =
        std::from_chars(first, last, value, is_hex ? std::chars_format::hex : std::chars_format::general);
    if (error != std::errc() || end != last) return std::nullopt;
    return encode_float(is_negative ? -value : value, scalar);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(first, last, value, is_hex ? 16 : 10);
  const unsigned width = bit_width(scalar);
  if (error != std::errc() || end != last || value > (is_negative ? sign_bit(width) : low_bits(width)))
    return std::nullopt;
  return (is_negative ? 0 - value : value) & low_bits(width);
}

// Constants are mostly sizes and modes that have to fit each other, so they stay near their defaults.
uint64_t varied(uint64_t bits, Scalar scalar, uint64_t draw) {
  if (scalar == Scalar::Bool) return bits ^ 1;
  if (is_float(scalar)) return encode_float(4 * fraction(draw) - 2, scalar);
  const std::array<uint64_t, 8> nearby = {bits + 1, bits - 1, bits * 2,     bits * 2,
                                          bits / 2, bits / 2, draw / 8 % 5, draw / 8 % 17};
  const uint64_t chosen = nearby[draw % nearby.size()] & low_bits(bit_width(scalar));
  return chosen == bits || (bits == 0 && chosen > 16) ? (bits + 1) & low_bits(bit_width(scalar)) : chosen;
}

}  // namespace

SpecializationPlan::SpecializationPlan(const Module& original, const Options& options)
    : varies_(!options.default_specs) {
  for (Id id = 1; id < original.first_function(); ++id) {
    const std::optional<Word> spec_id = original.decoration(id, Decoration::SpecId);
    if (!spec_id) continue;
    const Scalar scalar = scalar_of(original[original[id].type]);
    const uint64_t bits = literal_bits(original[id]) & low_bits(bit_width(scalar));
    Constant& constant = constants_.try_emplace(*spec_id, Constant{scalar, bits, false}).first->second;
    constant.defaults_disagree |= constant.default_bits != bits;
    constant.default_bits = std::max(constant.default_bits, bits);
  }
  for (const FixedSpec& spec : options.specs) {
    const auto found = constants_.find(spec.id);
    if (found == constants_.end()) continue;
    const std::optional<uint64_t> bits = parse_value(spec.value, found->second.scalar);
    if (!bits)
      throw CannotRun("\"" + spec.value + "\" is no value for its specialization constant " + std::to_string(spec.id));
    fixed_[spec.id] = *bits;
  }
}

Specialization SpecializationPlan::for_seed(uint64_t seed) const {
  Specialization values = fixed_;
  if (!varies_) return values;
  const uint64_t setting = seed / seeds_per_setting;
  const Variation variation = variation_for(seed);
  const uint64_t one_in = variation == Variation::AboutOne ? constants_.size() : 2;
  for (const auto& [spec_id, constant] : constants_) {
    const uint64_t draw = hash(setting, spec_id);
    if (variation != Variation::None && draw % one_in == 0) {
      values.try_emplace(spec_id, varied(constant.default_bits, constant.scalar, hash(draw, 0)));
    } else if (constant.defaults_disagree) {
      // Such constants are meant to be set. glslang gives a workgroup size the default 1, whatever its twin has.
      values.try_emplace(spec_id, constant.default_bits);
    }
  }
  return values;
}

uint64_t SpecializationPlan::next_plain_seed(uint64_t seed) const {
  while (varies_ && !constants_.empty() && variation_for(seed) != Variation::None) ++seed;
  return seed;
}

std::string SpecializationPlan::describe(const Specialization& values) const {
  std::string text;
  for (const auto& [spec_id, bits] : values) {
    text += (text.empty() ? "" : ", ") + std::to_string(spec_id) + "=" +
            describe_value({bits}, constants_.at(spec_id).scalar);
  }
  return text;
}

}  // namespace hone::check
