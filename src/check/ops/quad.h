// Differences between the lanes of a quad.
#pragma once

#include "check/run/machine.h"

namespace hone::check {

/// Whether all four lanes of this active lane's quad are active. A derivative is undefined otherwise.
bool quad_is_whole(const Machine& machine, Lane lane);

/// The derivative along x (0) or y (1). A coarse one is the same for the whole quad.
Real derivative(Machine& machine, const FloatUnit& unit, const Operand& operand, size_t component, Lane lane,
                unsigned axis, bool is_coarse);

}  // namespace hone::check
