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

/// Cooperative matrices, for one, have their sizes as operands. Two whose sizes have become the same constants may not
/// both be declared.
class TwinTypes {
 public:
  explicit TwinTypes(Module& module) : module_(module), seen_(module.arena(), 0) {}

  /// Call it for globals in their order. None for all but a type that must give way.
  Value earlier_twin(Value global);

 private:
  Module& module_;
  HashTable<Value> seen_;
};

/// For after constants have been merged.
void merge_twin_types(Module& module);

}  // namespace hone
