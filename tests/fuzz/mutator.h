// Changes a module by whole instructions and operands. Most changes to single bytes break the framing, and would test
// only the reader's first few lines.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace hone::fuzz {

/// Fails unless the words are a header and whole instructions of known opcodes.
std::optional<std::vector<uint32_t>> mutate(std::span<const uint32_t> words, uint64_t seed);

}  // namespace hone::fuzz
