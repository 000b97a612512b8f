// Counts the instructions in a module's functions by the kind of work that they do.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace hone::cli {

enum class InstructionClass : uint8_t { Arithmetic, Composite, Memory, Image, Synchronization, Control, Other };

inline constexpr auto instruction_class_names = std::to_array<std::string_view>(
    {"arithmetic", "composite", "memory", "image", "synchronization", "control", "other"});

using ClassCounts = std::array<uint64_t, instruction_class_names.size()>;

/// Lines and debug information do not count. It needs no IR, so it also serves a module that hone passes through.
ClassCounts count_by_class(std::span<const uint32_t> words);

}  // namespace hone::cli
