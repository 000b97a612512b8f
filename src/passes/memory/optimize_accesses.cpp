// Loads and stores of the memory that cannot become SSA values.
#include "passes/memory/accesses.h"
#include "passes/passes.h"

namespace hone {

void optimize_accesses(Function& function, Transformations permitted) {
  const uint64_t epoch = function.epoch();
  std::optional<MemoryAccesses> accesses(function);
  if (accesses->plain_count() < 2) return;
  forward_contents(function, *accesses, permitted);
  if (!permitted.has(Transformation::DeadStores)) return;
  // A load that has gone reads nothing, and a store that has gone overwrites nothing.
  if (function.epoch() != epoch) accesses.emplace(function);
  remove_unread_stores(function, *accesses);
}

}  // namespace hone
