// Modules as text, compared up to the naming of values and blocks.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace hone::filetests {

/// The module as hone reads and prints it.
std::string print_words(std::span<const uint32_t> words);

/// Empty if the modules print alike, apart from ids and the names inside functions. Otherwise the lines of both, with
/// "-" before those that are only expected, and "+" before those that are only there.
std::string difference(std::span<const uint32_t> expected, std::span<const uint32_t> actual);

}  // namespace hone::filetests
