// A program's inputs, outputs, module-scope variables and specialization constants.
#pragma once

#include "generator/program.h"

namespace hone::generator {

/// Fills in `program.globals`.
void declare_globals(Program& program);

// New variables, which are in no scope.
Place private_variable(Program& program, TypeRef type, Id initializer = 0);
/// Each invocation has a `type` of its own in it.
Place workgroup_variable(Program& program, TypeRef type);

}  // namespace hone::generator
