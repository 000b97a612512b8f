// The conversions that move a module from one feature of SPIR-V to another.
#pragma once

#include "passes/conversion.h"

namespace hone {

inline void upgrade_memory_model(Module&, const Request&) {}

inline constexpr Conversion feature_conversions[] = {
    {"upgrade-memory-model", Stage::First, upgrade_memory_model,
     "Move from the GLSL450 memory model to the Vulkan one."},
};

}  // namespace hone
