// Whether a stage's inputs fit the outputs of the one before.
#pragma once

#include "stages/side.h"

namespace hone::stages {

/// Throws an `InputError`, with the location and both types, where an input and an output disagree.
void require_equal_types(const Boundary& boundary);

/// Throws likewise where an input is read that no output feeds. Only optimized code tells what is read.
void require_fed_inputs(const Boundary& boundary);

}  // namespace hone::stages
