// hone check [FLAGS] ORIGINAL OPTIMIZED
#pragma once

#include "cli/common/arguments.h"

namespace hone::cli {

/// Exit status 1 always means a difference, so whatever else goes wrong ends with this one.
inline constexpr int exit_no_verdict = 2;

/// Returns the exit status, or throws a `Failure`.
int check_command(Words words);

}  // namespace hone::cli
