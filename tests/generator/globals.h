// A program's inputs, outputs, module-scope variables and specialization constants.
#pragma once

#include "generator/program.h"

namespace hone::generator {

/// Fills in `program.globals`.
void declare_globals(Program& program);

}  // namespace hone::generator
