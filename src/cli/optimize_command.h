// hone [FLAGS] [INPUT] -o OUTPUT
#pragma once

#include "cli/arguments.h"

namespace hone::cli {

/// Returns the exit status, or throws a `Failure`.
int optimize_command(Words words);

}  // namespace hone::cli
