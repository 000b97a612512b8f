// The conversions that strip or repair debug information.
#pragma once

#include "passes/conversion.h"

namespace hone {

void strip_nonsemantic(Module& module, const Request& request);
void fix_opextinst_opcodes(Module& module, const Request& request);

inline constexpr Conversion debug_conversions[] = {
    {"strip-nonsemantic", Stage::First, strip_nonsemantic,
     "Remove all non-semantic instructions, DebugPrintf among them, and HLSL's reflection decorations."},
    {"fix-opextinst-opcodes", Stage::Last, fix_opextinst_opcodes,
     "Use OpExtInstWithForwardRefsKHR, and its extension, exactly where an operand comes later."},
};

}  // namespace hone
