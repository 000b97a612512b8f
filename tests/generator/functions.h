// Entry points, and the functions that they call.
#pragma once

#include "generator/program.h"

namespace hone::generator {

/// Writes the function and everything new that it calls.
Id write_entry_function(Program& program, unsigned budget);

}  // namespace hone::generator
