// Steps through a program and its optimized form side by side, and compares what a debugger would show.
#pragma once

#include <cstdint>
#include <span>

namespace hone::generator {

/// `original` comes from `add_debug_information`. Both run in the reference interpreter and stop at each DebugPrintf.
/// There, each integer and boolean in a variable of the optimized module must be lost, or be what it is in the
/// original. Floats may round differently, and are left out. Throws what differs, and returns how many values were
/// compared.
uint64_t compare_in_debugger(std::span<const uint32_t> original, std::span<const uint32_t> optimized);

}  // namespace hone::generator
