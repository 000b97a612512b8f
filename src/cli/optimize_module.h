// One module's way from its input file to its output file.
#pragma once

#include "cli/optimize_request.h"

namespace hone::cli {

/// In bytes.
struct ModuleSizes {
  uint64_t before = 0;
  uint64_t after = 0;
};

/// Throws a `Failure`, and has then written nothing. Threads may call it at once, each with its own context.
ModuleSizes optimize_module(Context& context, const OptimizeRequest& request);

}  // namespace hone::cli
