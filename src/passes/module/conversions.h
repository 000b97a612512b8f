// The conversions that change declarations.
#pragma once

#include "passes/conversion.h"

namespace hone {

inline void eliminate_dead_members(Module&, const Request&) {}

inline constexpr Conversion module_conversions[] = {
    {"eliminate-dead-members", Stage::Middle, eliminate_dead_members,
     "Remove the members of structs and blocks that nothing uses."},
};

}  // namespace hone
