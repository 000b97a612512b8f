#include "fuzz/examine.h"

#include "generator/random.h"

namespace hone::fuzz {
namespace {

/// A value for each conversion that takes one, such that small modules have something for it to do.
constexpr std::string_view conversions_with_values[] = {
    "convert-to-sampled-image=0:0 0:1",
    "eliminate-dead-input-components=any-stage",
    "eliminate-dead-output-stores=1:0",
    "lower-clip-cull-distances=8",
    "lower-images=bindless",
    "lower-samplers=clamp",
    "modify-maximal-reconvergence=add",
    "modify-maximal-reconvergence=remove",
    "set-spec-const-default-value=0:0 1:3 2:true",
    "struct-packing=S:std430",
    "switch-descriptorset=0:1",
};

std::string random_conversion(generator::Random& random) {
  const ConversionInfo& conversion = random.pick(conversions());
  const bool needs_value = !conversion.value.empty() && !conversion.value.starts_with('[');
  if (!needs_value && random.chance(95)) return std::string(conversion.name);
  return std::string(random.pick(std::span<const std::string_view>(conversions_with_values)));
}

}  // namespace

Options options_for(std::span<const uint32_t> words) {
  if (words.size() <= options_word || (words[options_word] & options_are_random) == 0) return {};
  generator::Random random(words[options_word]);
  Options options = generator::random_list(random);
  if (random.chance(25)) options.preset = random.chance(50) ? Preset::Performance : Preset::Size;
  while (random.chance(50)) options.conversions.push_back(random_conversion(random));
  options.preserve_bindings = random.chance(20);
  options.preserve_interface = random.chance(20);
  options.preserve_spec_constants = random.chance(20);
  options.print_steps = random.chance(5);
  if (options.print_steps) options.on_step = [](const Step&) {};
  return options;
}

std::optional<std::string> examine(std::span<const uint32_t> words, const generator::Optimizer& optimize) {
  const Result result = optimize(words, options_for(words));
  if (result.error.starts_with("internal error")) return result.error;
  if (result.ok() == result.words.empty()) return "the result has both an output and an error, or neither";
  if (!result.ok()) return std::nullopt;

  const Result reread = optimize(result.words, {.preset = Preset::None});
  if (!reread.ok()) return "hone refuses its own output: " + reread.error;
  return std::nullopt;
}

}  // namespace hone::fuzz
