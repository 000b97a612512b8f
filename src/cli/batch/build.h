// hone [FLAGS] FOLDER|FILE|@LIST... -o FOLDER
#pragma once

#include "cli/optimize/optimize_request.h"

namespace hone::cli {

/// Returns whether every module was written. Throws a `Failure` only for what concerns the whole build.
bool run_build(OptimizeRequest request);

}  // namespace hone::cli
