// Moves varyings into as few locations as they fit.
#pragma once

#include "stages/side.h"

namespace hone::stages {

/// Adds the moves to the two interface maps.
void pack_locations(const Boundary& boundary, Result& produced, Result& consumed);

}  // namespace hone::stages
