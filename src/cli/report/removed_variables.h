// The descriptors, inputs and outputs that a run has dropped, and that the application need no longer supply.
#pragma once

#include "cli/report/record.h"
#include "ir/module.h"

namespace hone::cli {

/// The output must have kept the input's ids. What a conversion has only `moved` does not count.
RemovedVariables find_removed_variables(const Module& input, const Module& output,
                                        std::span<const InterfaceEntry> moved);

}  // namespace hone::cli
