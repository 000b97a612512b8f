// Runs trials on generated programs. scripts/try_programs.py runs several of these, and shrinks what they find.

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string_view>

#include "generator/generator.h"
#include "generator/tool_support.h"
#include "generator/trial.h"

namespace hone::generator {
namespace {

constexpr std::string_view usage = R"(usage: try_programs [OPTION...] FIRST_SEED COUNT
       try_programs --replay MODULE FLAG...

Optimizes each seed's program, validates the output and compares it with the input. --replay does the same for one file
and hone's flags. Each failure is a line of the form "FAIL seed | flags | kind | message", and makes the exit status 1.

  --lists N         random lists of transformations to try beside -O (default 1)
  --with NAME       also try -O with this transformation; may be repeated
  --size            also try -Os
  --resources       generate programs that need --legalize-hlsl, and try that alone and with the other flags
  --validate-input  validate the generated programs too
  --save FOLDER     where failing programs and their outputs go
  --announce        print "TRY seed | flags" before each trial, so that a crash or a hang can be traced
)";

using Arguments = std::span<const std::string_view>;

struct Settings {
  uint64_t first_seed = 0;
  uint64_t count = 0;
  unsigned lists = 1;
  bool size = false;
  bool resources = false;
  bool validate_input = false;
  bool announce = false;
  std::filesystem::path folder;
  std::vector<std::string> additions;
};

Settings parse_settings(Arguments arguments) {
  Settings settings;
  std::vector<uint64_t> numbers;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool has_value = i + 1 < arguments.size();
    if (arguments[i] == "--validate-input") {
      settings.validate_input = true;
    } else if (arguments[i] == "--size") {
      settings.size = true;
    } else if (arguments[i] == "--resources") {
      settings.resources = true;
    } else if (arguments[i] == "--announce") {
      settings.announce = true;
    } else if (arguments[i] == "--lists" && has_value) {
      settings.lists = static_cast<unsigned>(parse_number(arguments[++i]));
    } else if (arguments[i] == "--with" && has_value) {
      settings.additions.emplace_back(arguments[++i]);
    } else if (arguments[i] == "--save" && has_value) {
      settings.folder = arguments[++i];
    } else {
      numbers.push_back(parse_number(arguments[i]));
    }
  }
  if (numbers.size() != 2) throw std::invalid_argument("expected a first seed and a count");
  settings.first_seed = numbers[0];
  settings.count = numbers[1];
  return settings;
}

void print_failure(std::string_view subject, std::string_view flags, const Failure& failure) {
  std::cout << "FAIL " << subject << " | " << flags << " | " << failure.kind << " | " << failure.message << '\n';
}

void save(const Settings& settings, const std::string& name, std::span<const uint32_t> words) {
  if (settings.folder.empty() || words.empty()) return;
  std::filesystem::create_directories(settings.folder);
  write_module(settings.folder / name, words);
}

bool try_seed(uint64_t seed, const Settings& settings, const Optimizer& optimize) {
  const std::string name = std::to_string(seed);
  const std::vector<uint32_t> input = settings.resources ? generate_unlegalized(seed) : generate(seed);
  const auto fail = [&](std::string_view flags, const Failure& failure) {
    print_failure(name, flags, failure);
    save(settings, name + ".spv", input);
    save(settings, name + ".out.spv", failure.output);
    return false;
  };
  if (settings.validate_input) {
    if (const auto error = validation_error(input, settings.resources)) return fail("", {"invalid-input", *error});
  }
  std::vector<Options> trials =
      (settings.resources ? legalizing_options_for_seed : options_for_seed)(seed, settings.lists);
  const auto add_trial = [&](Options options) {
    if (settings.resources) options.transformations.emplace_back("legalize-hlsl");
    trials.push_back(std::move(options));
  };
  if (settings.size) add_trial({.preset = Preset::Size});
  for (const std::string& addition : settings.additions) add_trial({.transformations = {addition}});
  for (const Options& options : trials) {
    if (settings.announce) std::cout << "TRY " << name << " | " << flags_of(options) << '\n';
    if (const auto failure = run_trial(input, options, optimize)) return fail(flags_of(options), *failure);
  }
  return true;
}

bool try_seeds(const Settings& settings) {
  const Optimizer optimize = hone_optimizer();
  uint64_t failures = 0;
  for (uint64_t i = 0; i < settings.count; ++i)
    failures += try_seed(settings.first_seed + i, settings, optimize) ? 0 : 1;
  std::cout << failures << " of " << settings.count << " programs failed\n";
  return failures == 0;
}

bool replay(std::string_view path, Arguments flags) {
  Options options{.preset = Preset::None};
  for (const std::string_view flag : flags) {
    if (const auto refusal = add_flag(options, flag)) throw std::invalid_argument(*refusal);
  }
  const std::vector<uint32_t> input = read_module(path);
  const auto error = validation_error(input, std::ranges::count(flags, "--legalize-hlsl") != 0);
  const auto failure = error ? Failure{"invalid-input", *error} : run_trial(input, options, hone_optimizer());
  if (failure) print_failure(path, flags_of(options), *failure);
  return !failure;
}

}  // namespace
}  // namespace hone::generator

int main(int argc, char** argv) {
  using namespace hone::generator;
  std::cout << std::unitbuf;  // What came before a crash has to be out.
  try {
    const std::vector<std::string_view> arguments(argv + 1, argv + argc);
    const bool is_replay = arguments.size() >= 2 && arguments[0] == "--replay";
    const bool passed =
        is_replay ? replay(arguments[1], Arguments(arguments).subspan(2)) : try_seeds(parse_settings(arguments));
    return passed ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "try_programs: " << error.what() << "\n\n" << usage;
    return 2;
  }
}
