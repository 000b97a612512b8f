// hone [FLAGS] [INPUT] -o OUTPUT
#pragma once

#include "cli/optimize/optimize_request.h"

namespace hone::cli {

/// Returns the exit status, or throws a `Failure`.
int optimize_command(Words words, Persona persona);

}  // namespace hone::cli
