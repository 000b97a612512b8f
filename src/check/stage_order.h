// Lines up the stages of two pipelines.
#pragma once

#include <vector>

#include "check/trial.h"

namespace hone::check {

/// From the first stage to the last. Throws CannotRun unless both have the same graphics stages, one to a module.
std::vector<ModulePair> pair_stages(Modules original, Modules optimized);

}  // namespace hone::check
