// The values of a stage's built-in and located inputs.
#pragma once

#include <cstdint>

#include "check/load/launch.h"
#include "check/run/inputs.h"

namespace hone::check {

uint64_t stage_input(const Launch& launch, const Inputs& inputs, const Port& port, Lane lane, bool is_helper);

}  // namespace hone::check
