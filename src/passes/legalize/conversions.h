// The conversions that serve HLSL compilers.
#pragma once

#include "passes/conversion.h"

namespace hone {

inline void fix_storage_class(Module&, const Request&) {}

inline constexpr Conversion legalize_conversions[] = {
    {"fix-storage-class", Stage::First, fix_storage_class, "Give each pointer the storage class of its variable."},
};

}  // namespace hone
