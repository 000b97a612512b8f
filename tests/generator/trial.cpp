#include "generator/trial.h"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <memory>

#include "check/check.h"
#include "grammar/grammar.h"

namespace hone::generator {
namespace {

spv_target_env vulkan_for(Word version) {
  if (version <= spirv_version(1, 0)) return SPV_ENV_VULKAN_1_0;
  if (version <= spirv_version(1, 3)) return SPV_ENV_VULKAN_1_1;
  if (version == spirv_version(1, 4)) return SPV_ENV_VULKAN_1_1_SPIRV_1_4;
  return version == spirv_version(1, 5) ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_3;
}

/// A program with resources is slow to interpret, and nearly all its choices already differ from quad to quad.
check::Options settings_for(const Options& options) {
  if (std::ranges::count(options.transformations, "legalize-hlsl") == 0) return {};
  return {.min_runs = 5};
}

}  // namespace

std::optional<std::string> validation_error(std::span<const uint32_t> words, bool before_legalization) {
  if (words.size() < header_words) return "shorter than a header";
  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(
      spvContextCreate(before_legalization ? SPV_ENV_UNIVERSAL_1_6 : vulkan_for(words[1])), spvContextDestroy);
  const std::unique_ptr<spv_validator_options_t, void (*)(spv_validator_options)> rules(spvValidatorOptionsCreate(),
                                                                                        spvValidatorOptionsDestroy);
  spvValidatorOptionsSetBeforeHlslLegalization(rules.get(), before_legalization);
  spv_const_binary_t binary = {words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  if (spvValidateWithOptions(context.get(), rules.get(), &binary, &diagnostic) == SPV_SUCCESS) {
    spvDiagnosticDestroy(diagnostic);
    return std::nullopt;
  }
  std::string message = diagnostic != nullptr ? diagnostic->error : "invalid";
  spvDiagnosticDestroy(diagnostic);
  std::ranges::replace(message, '\n', ' ');
  return message;
}

std::vector<Options> options_for_seed(uint64_t seed, unsigned lists) {
  Random random(~seed);
  std::vector<Options> all(1);
  while (all.size() <= lists) all.push_back(random_list(random));
  return all;
}

std::vector<Options> legalizing_options_for_seed(uint64_t seed, unsigned lists) {
  std::vector<Options> all = options_for_seed(seed, lists);
  if (seed % 4 == 3) all[0].preset = Preset::Size;
  all[0].preserve_bindings = all[0].preserve_interface = seed % 3 == 2;
  all.insert(all.begin(), {.preset = Preset::None});
  for (Options& options : all) options.transformations.emplace_back("legalize-hlsl");
  return all;
}

std::optional<Failure> run_trial(std::span<const uint32_t> input, const Options& options, const Optimizer& optimize) {
  const Result result = optimize(input, options);
  if (!result.ok()) return Failure{"error", result.error};
  if (!result.warnings.empty()) return Failure{"warning", result.warnings[0], result.words};
  if (const auto error = validation_error(result.words)) return Failure{"invalid-output", *error, result.words};

  const check::Report report = check::compare(input, result.words, settings_for(options));
  if (report.verdict == check::Verdict::Same) return std::nullopt;
  return Failure{report.verdict == check::Verdict::Differs ? "differs" : "no-verdict", report.message, result.words};
}

}  // namespace hone::generator
