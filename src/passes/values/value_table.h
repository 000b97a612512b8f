// Finds an earlier instruction that computes the same value.
#pragma once

#include "analysis/constructs.h"
#include "analysis/dominance.h"

namespace hone {

/// Whether the two operands can change places.
bool is_commutative(Op op);

/// The flags of an instruction that also stands in for another: the obligations of both, and the permissions they
/// share.
inline Flags merged_flags(Flags kept, Flags other) { return (kept | (other & obligations)) - (permissions - other); }

/// One table serves the whole function. Blocks must be offered in the preorder of the dominator tree: an entry that
/// does not dominate the block at hand then dominates none to come, and the newcomer takes its place.
class ValueTable {
 public:
  ValueTable(Function& function, const Dominance& dominance, const Constructs& constructs);

  /// An equal instruction that can stand in for `value`, having taken on its restrictions. Otherwise none, and
  /// `value` is remembered. Its operands must be up to date.
  Value find_or_add(Value value, const Inst& inst, Block* block);

 private:
  bool can_number(const Inst& inst) const;
  bool is_equal(Value earlier, const Inst& inst, const Block* block) const;
  bool can_reuse(Value earlier, Value value, const Block* block) const;

  Function& function_;
  const Module& module_;
  const Dominance& dominance_;
  const Constructs& constructs_;
  HashTable<Value> table_;
};

}  // namespace hone
