// Lists the scalars of a stage's interface by location, built-in or role, so that two modules can be matched.
#pragma once

#include "check/load/launch.h"

namespace hone::check {

/// Adds to the launch's inputs and outputs, if the variable is part of the interface.
void add_ports(const Program& program, const Variable& variable, Launch& launch);

}  // namespace hone::check
