// A module written as a list of numbers, alone or as an array in a program's source.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace hone::cli {

/// The words as they are written, which may be in the other byte order. Nothing if no list starts with SPIR-V's magic
/// number. Throws a `Failure` that names the line if one does, and is malformed.
std::optional<std::vector<uint32_t>> read_hex_text(std::string_view text);

}  // namespace hone::cli
