// The conversions that strip or repair debug information.
#pragma once

#include "passes/conversion.h"

namespace hone {

inline void strip_nonsemantic(Module&, const Request&) {}

inline constexpr Conversion debug_conversions[] = {
    {"strip-nonsemantic", Stage::First, strip_nonsemantic,
     "Remove all non-semantic instructions and reflection decorations."},
};

}  // namespace hone
