// hone pipeline [FLAGS] STAGE... -o OUTDIR
#pragma once

#include "cli/common/arguments.h"

namespace hone::cli {

/// Returns the exit status, or throws a `Failure`.
int pipeline_command(Words words);

}  // namespace hone::cli
