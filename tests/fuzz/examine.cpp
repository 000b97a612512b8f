#include "fuzz/examine.h"

#include "generator/random.h"

namespace hone::fuzz {

Options options_for(std::span<const uint32_t> words) {
  if (words.size() <= options_word || (words[options_word] & options_are_random) == 0) return {};
  generator::Random random(words[options_word]);
  Options options = generator::random_list(random);
  if (random.chance(25)) options.preset = Preset::Performance;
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
