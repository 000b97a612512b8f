// OpExtInstWithForwardRefsKHR must be used where an operand is defined later, and nowhere else. Removing what is named
// or marking it as lost can change which is the case.
#pragma once

#include <string_view>

#include "ir/effects.h"
#include "ir/module.h"

namespace hone {

inline constexpr std::string_view forward_references_extension = "SPV_KHR_relaxed_extended_instruction";

/// Whether the first id of such a record is its set.
inline bool is_extended(Op op) {
  return op == Op::ExtInst || op == Op::ExtInstWithForwardRefsKHR || op == Op::DebugInfo || is_debug(op);
}

/// Gives each non-semantic instruction the opcode that fits the order in which the module is written. Returns whether
/// any refers ahead. No pass may follow: debug information that does is no longer known for what it is.
bool choose_extended_opcodes(Module& module);

}  // namespace hone
