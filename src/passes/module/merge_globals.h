// Replacing one global by another, wherever it is named.
#pragma once

#include "ir/module.h"

namespace hone {

/// Operands show the survivor at once, if they are read through `Module::operands`. Types do not.
inline void merge_global(Module& module, Value duplicate, Value survivor) {
  module.set_replacement(duplicate, survivor);
  module.erase_global(duplicate);
}

/// Brings the whole module up to date after `merge_global`, and frees the duplicates.
void finish_merging_globals(Module& module);

}  // namespace hone
