// The conversions that change how resources are bound.
#pragma once

#include "passes/conversion.h"

namespace hone {

inline void switch_descriptorset(Module&, const Request&) {}

inline constexpr Conversion descriptor_conversions[] = {
    {"switch-descriptorset", Stage::First, switch_descriptorset, "Move descriptors to another set."},
};

}  // namespace hone
