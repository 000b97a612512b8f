// Chooses the command, and turns whatever stops it into an error line and an exit status.
#pragma once

#include "cli/common/arguments.h"

namespace hone::cli {

/// `words` are in UTF-8, and start with the program's name. Returns the exit status.
int run_command_line(Words words);

}  // namespace hone::cli
