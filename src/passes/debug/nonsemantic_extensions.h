// The extensions that only non-semantic instructions need.
#pragma once

#include "ir/module.h"

namespace hone {

bool is_nonsemantic_set(const Module& module, Value import);

/// Erases them, unless the module still imports a non-semantic set.
void erase_idle_nonsemantic_extensions(Module& module);

}  // namespace hone
