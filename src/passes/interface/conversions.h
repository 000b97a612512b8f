// The conversions that change the inputs and outputs of a stage.
#pragma once

#include "passes/conversion.h"

namespace hone {

void remove_unused_interface_variables(Module& module, const Request& request);
void fix_interpolations(Module& module, const Request& request);

inline constexpr Conversion interface_conversions[] = {
    {"remove-unused-interface-variables", Stage::Middle, remove_unused_interface_variables,
     "List in each entry point only the variables that it uses."},
    {"interpolate-fixup", Stage::Middle, fix_interpolations,
     "Give InterpolateAt* a pointer to the input, where it has the loaded value."},
};

}  // namespace hone
