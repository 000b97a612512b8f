// SPIR-V wants a merge block for every header and a continue target for every loop, reachable or not.
#pragma once

#include "ir/function.h"

namespace hone {

/// Adds the unreachable ones, which the IR leaves out. The function is then fit only to be written.
void add_unreachable_targets(Function& function);

}  // namespace hone
