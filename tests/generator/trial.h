// One trial: optimize a module, validate the output and compare the two in the reference interpreter.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "generator/optimizer.h"

namespace hone::generator {

/// The Khronos validator's complaint, on one line, under the first Vulkan that takes the module's version.
std::optional<std::string> validation_error(std::span<const uint32_t> words, bool before_legalization = false);

/// `-O` first, then `lists` random lists of transformations.
std::vector<Options> options_for_seed(uint64_t seed, unsigned lists);

/// `--legalize-hlsl` alone, and then with each of those. Some seeds get `-Os` for `-O`, or preserve the interface.
std::vector<Options> legalizing_options_for_seed(uint64_t seed, unsigned lists);

struct Failure {
  std::string kind;  ///< "invalid-input", "error", "warning", "invalid-output", "differs" or "no-verdict".
  std::string message;
  std::vector<uint32_t> output{};
};

/// `input` is taken to be valid, and to be something that the optimizer has no reason to warn about.
std::optional<Failure> run_trial(std::span<const uint32_t> input, const Options& options, const Optimizer& optimize);

}  // namespace hone::generator
