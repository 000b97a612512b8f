// The two halves of `optimize_accesses`.
#pragma once

#include "analysis/memory_accesses.h"
#include "passes/transformation.h"

namespace hone {

/// Replaces loads, and removes or widens stores, by what memory is known to hold.
void forward_contents(Function& function, MemoryAccesses& accesses, Transformations permitted);

/// Removes the stores that nothing can read.
void remove_unread_stores(Function& function, MemoryAccesses& accesses);

}  // namespace hone
