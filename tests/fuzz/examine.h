// What hone has to do with any words at all, beyond not crashing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "generator/optimizer.h"

namespace hone::fuzz {

/// An input carries its options in the header's generator word, so that it stays a plain SPIR-V file. They are `-O`
/// unless the word's top bit is set, and then the word is the seed of a random choice.
inline constexpr size_t options_word = 2;
inline constexpr uint32_t options_are_random = 0x80000000;

Options options_for(std::span<const uint32_t> words);

/// What went wrong, if anything did. Refusing the input is fine.
std::optional<std::string> examine(std::span<const uint32_t> words, const generator::Optimizer& optimize);

/// The same for a variant of the prepared module, and for a pipeline of the module and its mirror image.
std::optional<std::string> examine_variant(std::span<const uint32_t> words);
std::optional<std::string> examine_pipeline(std::span<const uint32_t> words);

}  // namespace hone::fuzz
