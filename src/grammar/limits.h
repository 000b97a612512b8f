// SPIR-V's universal limits. They bind hone's output as they do its input.
#pragma once

#include <cstdint>

#include "grammar/grammar.h"

namespace hone {

inline constexpr uint32_t universal_id_bound = 0x3FFFFF;
inline constexpr uint32_t max_nesting_depth = 1023;
/// In one access chain, extract or insert.
inline constexpr uint32_t max_indices = 255;
/// What one instruction can list after its opcode, type and result.
inline constexpr uint32_t max_members = max_instruction_words - 3;
inline constexpr uint32_t max_phi_predecessors = max_members / 2;

}  // namespace hone
