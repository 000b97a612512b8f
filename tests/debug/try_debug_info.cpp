// Tests on generated programs that debug information changes no code and tells no lies: see docs/debug-info.md.
#include <algorithm>
#include <array>
#include <iostream>
#include <stdexcept>

#include "debug/annotate.h"
#include "debug/canonical_form.h"
#include "debug/debugger.h"
#include "generator/generator.h"
#include "generator/tool_support.h"
#include "generator/trial.h"

namespace hone::generator {
namespace {

using Binary = std::vector<uint32_t>;

constexpr const char* usage = R"(usage: try_debug_info FIRST_SEED COUNT [FOLDER]
Adds debug information to each seed's program, and optimizes it under -O or -Os and under random flags. One program in
four needs --legalize-hlsl. The output must be valid, must show a debugger no wrong value, and once stripped must equal
that of the stripped program. Programs that fail are saved in FOLDER.
)";

struct Program {
  Binary words;
  bool is_legal;
};

/// Its members throw what is wrong.
class DebugTrial {
 public:
  void run(const Program& input, const Options& options) {
    const Binary optimized = valid(optimize(input.words, options), true, "the output");
    const std::vector<std::string> stripped_last = canonical_form(optimize(optimized, strip_debug_));
    const std::vector<std::string> stripped_first =
        canonical_form(optimize(optimize(input.words, strip_debug_), options));
    const auto [last, first] = std::ranges::mismatch(stripped_last, stripped_first);
    if (last != stripped_last.end() || first != stripped_first.end()) {
      throw std::runtime_error("with debug information there is '" + (last == stripped_last.end() ? "no more" : *last) +
                               "', and without it '" + (first == stripped_first.end() ? "no more" : *first) + "'");
    }
    values_seen_ += compare_in_debugger(input.words, optimized);
  }

  void strip_in_any_order(const Program& input, Random& random) const {
    const bool debug_goes_first = random.chance(50);
    const Binary half = valid(optimize(input.words, debug_goes_first ? strip_debug_ : strip_nonsemantic_),
                              input.is_legal, "the half-stripped module");
    valid(optimize(half, debug_goes_first ? strip_nonsemantic_ : strip_debug_), input.is_legal, "the stripped module");
  }

  static Binary valid(Binary module, bool is_legal, const std::string& what) {
    if (const auto error = validation_error(module, !is_legal))
      throw std::runtime_error(what + " is invalid: " + *error);
    return module;
  }

  uint64_t values_seen() const { return values_seen_; }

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
  uint64_t values_seen_ = 0;
};

std::vector<Options> choose_options(uint64_t seed, bool is_legal) {
  std::vector<Options> all = is_legal ? options_for_seed(seed, 1) : legalizing_options_for_seed(seed, 0);
  for (Options& options : all) {
    std::erase(options.transformations, "strip-debug");
    if (options.preset == Preset::Performance && seed % 3 == 0) options.preset = Preset::Size;
  }
  return all;
}

/// Returns whether all is well.
bool try_seed(DebugTrial& trial, uint64_t seed, const std::filesystem::path& folder) {
  using enum DebugFormat;
  constexpr std::array formats = {Shader, OpenCl, Shader, Lines, Shader, OpenCl, Shader};
  Random random(seed);
  const bool is_legal = seed % 4 != 3;
  const Binary plain = is_legal ? generate(seed) : generate_unlegalized(seed);
  const Program input{add_debug_information(plain, formats[seed % formats.size()], random), is_legal};
  std::string flags;
  try {
    DebugTrial::valid(input.words, is_legal, "the input");
    trial.strip_in_any_order(input, random);
    for (const Options& options : choose_options(seed, is_legal)) {
      flags = flags_of(options);
      trial.run(input, options);
    }
    return true;
  } catch (const std::runtime_error& error) {
    std::cout << "seed " << seed << ": " << error.what() << "\n  flags: " << flags << '\n';
    if (!folder.empty()) write_module(folder / (std::to_string(seed) + ".spv"), input.words);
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
  DebugTrial trial;
  uint64_t failures = 0;
  for (uint64_t i = 0; i < count; ++i) failures += try_seed(trial, first + i, folder) ? 0 : 1;
  std::cout << count << " programs, " << failures << " failed, " << trial.values_seen()
            << " values seen in the debugger\n";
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
