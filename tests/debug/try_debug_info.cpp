// Tests on generated programs that debug information changes no code: see docs/debug-info.md.
#include <algorithm>
#include <array>
#include <iostream>
#include <stdexcept>

#include "debug/annotate.h"
#include "debug/canonical_form.h"
#include "generator/generator.h"
#include "generator/tool_support.h"
#include "generator/trial.h"

namespace hone::generator {
namespace {

using Binary = std::vector<uint32_t>;

constexpr unsigned lists_per_seed = 2;
constexpr const char* usage =
    "usage: try_debug_info FIRST_SEED COUNT [FOLDER]\n"
    "Adds debug information to each seed's program, and optimizes it under -O and under random flags. The output must "
    "be\n"
    "valid, and once stripped must equal that of the stripped program. Programs that fail are saved in FOLDER.\n";

class DebugTrial {
 public:
  /// Throws what is wrong.
  void run(const Binary& input, const Options& options) const {
    const Binary optimized = valid(optimize(input, options), "the output");
    const std::vector<std::string> stripped_last = canonical_form(optimize(optimized, strip_debug_));
    const std::vector<std::string> stripped_first = canonical_form(optimize(optimize(input, strip_debug_), options));
    const auto [last, first] = std::ranges::mismatch(stripped_last, stripped_first);
    if (last == stripped_last.end() && first == stripped_first.end()) return;
    throw std::runtime_error("with debug information there is '" + (last == stripped_last.end() ? "no more" : *last) +
                             "', and without it '" + (first == stripped_first.end() ? "no more" : *first) + "'");
  }

  void strip_in_any_order(const Binary& input, Random& random) const {
    const bool debug_goes_first = random.chance(50);
    const Binary half =
        valid(optimize(input, debug_goes_first ? strip_debug_ : strip_nonsemantic_), "the half-stripped module");
    valid(optimize(half, debug_goes_first ? strip_nonsemantic_ : strip_debug_), "the stripped module");
  }

  static Binary valid(Binary module, const std::string& what) {
    if (const auto error = validation_error(module)) throw std::runtime_error(what + " is invalid: " + *error);
    return module;
  }

 private:
  Binary optimize(const Binary& input, const Options& options) const {
    Result result = optimizer_(input, options);
    if (!result.ok()) throw std::runtime_error(result.error);
    if (!result.warnings.empty()) throw std::runtime_error(result.warnings[0]);
    return std::move(result.words);
  }

  Optimizer optimizer_ = hone_optimizer();
  Options strip_debug_{.preset = Preset::None, .transformations = {"strip-debug"}};
  Options strip_nonsemantic_{.preset = Preset::None, .conversions = {"strip-nonsemantic"}};
};

/// Returns whether all is well.
bool try_seed(const DebugTrial& trial, uint64_t seed, const std::filesystem::path& folder) {
  using enum DebugFormat;
  constexpr std::array formats = {Shader, OpenCl, Shader, Lines, Shader, OpenCl, Shader};
  Random random(seed);
  const Binary input = add_debug_information(generate(seed), formats[seed % formats.size()], random);
  std::string flags;
  try {
    DebugTrial::valid(input, "the input");
    trial.strip_in_any_order(input, random);
    for (Options& options : options_for_seed(seed, lists_per_seed)) {
      std::erase(options.transformations, "strip-debug");
      flags = flags_of(options);
      trial.run(input, options);
    }
    return true;
  } catch (const std::runtime_error& error) {
    std::cout << "seed " << seed << ": " << error.what() << "\n  flags: " << flags << '\n';
    if (!folder.empty()) write_module(folder / (std::to_string(seed) + ".spv"), input);
    return false;
  }
}

int run(std::span<char* const> arguments) {
  if (arguments.size() != 2 && arguments.size() != 3) {
    std::cerr << usage;
    return 2;
  }
  const uint64_t first = parse_number(arguments[0]);
  const uint64_t count = parse_number(arguments[1]);
  const std::filesystem::path folder = arguments.size() == 3 ? arguments[2] : "";
  if (!folder.empty()) std::filesystem::create_directories(folder);
  const DebugTrial trial;
  uint64_t failures = 0;
  for (uint64_t i = 0; i < count; ++i) failures += try_seed(trial, first + i, folder) ? 0 : 1;
  std::cout << count << " programs, " << failures << " failed\n";
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace hone::generator

int main(int count, char** arguments) {
  try {
    return hone::generator::run(std::span(arguments + 1, count - 1));
  } catch (const std::exception& error) {
    std::cerr << "try_debug_info: " << error.what() << '\n';
    return 2;
  }
}
