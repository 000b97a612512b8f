// What the removal of unused globals knows, for those who remove them by other means.
#pragma once

#include "passes/passes.h"

namespace hone {

/// The globals that have to stay even if no code uses them.
Vector<Value> globals_needed_without_use(Module& module, Preserve preserve);

}  // namespace hone
