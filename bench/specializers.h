// The contenders that fix every specialization constant of a module.
#pragma once

#include <map>

#include "bench/contenders.h"

namespace hone::bench {

/// Values, by the id or the name of their constant.
using Assignments = std::map<std::string, std::string>;

/// Reads "ID=VALUE NAME=VALUE".
Assignments parse_assignments(const std::string& text);

/// Times `PreparedModule::specialize`, with an entry for every constant. Each module is prepared before its first turn.
Contender specializing_hone(const Assignments& assignments);

/// Times setting, freezing and folding the constants, and then -O.
Contender specializing_spirv_opt(const Assignments& assignments);

}  // namespace hone::bench
