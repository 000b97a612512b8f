// The conversions that change the inputs and outputs of a stage.
#pragma once

#include "passes/conversion.h"

namespace hone {

inline void remove_unused_interface_variables(Module&, const Request&) {}

inline constexpr Conversion interface_conversions[] = {
    {"remove-unused-interface-variables", Stage::Middle, remove_unused_interface_variables,
     "List in each entry point only the variables that it uses."},
};

}  // namespace hone
