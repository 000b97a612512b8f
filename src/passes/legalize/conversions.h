// The conversions that serve HLSL compilers.
#pragma once

#include "passes/conversion.h"

namespace hone {

void fix_storage_class(Module& module, const Request& request);
void fix_call_arguments(Module& module, const Request& request);
void replace_descriptor_indices(Module& module, const Request& request);

inline constexpr Conversion legalize_conversions[] = {
    {"fix-storage-class", Stage::First, fix_storage_class, "Give each pointer the storage class of its variable."},
    {"fix-func-call-param", Stage::Middle, fix_call_arguments, "Pass a variable in place of each access chain."},
    {.name = "replace-desc-array-access-using-var-index",
     .stage = Stage::Middle,
     .run = replace_descriptor_indices,
     .summary = "Turn a variable index into an array of descriptors into a branch for each element.",
     .needs = {Transformation::InlineOpaque, Transformation::InlineEarlyReturns, Transformation::WrapKills}},
};

}  // namespace hone
