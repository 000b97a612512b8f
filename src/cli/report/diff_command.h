// hone diff OLD.json NEW.json
#pragma once

#include "cli/common/arguments.h"

namespace hone::cli {

/// Returns the exit status, or throws a `Failure`.
int diff_command(Words words);

}  // namespace hone::cli
