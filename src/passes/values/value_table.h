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
///
/// Nearly every search finds nothing. So the table is chained, which makes the part that is read at random small.
class ValueTable {
 public:
  ValueTable(Function& function, const Dominance& dominance, const Constructs& constructs);

  /// An equal instruction that can stand in for `value`, having taken on its restrictions. Otherwise none, and
  /// `value` is remembered. Its operands must be up to date.
  HONE_ALWAYS_INLINE Value find_or_add(Value value, const Inst& inst, Block* block) {
    if (effect(inst.op) != Effect::Pure && !can_number_impure(inst)) return {};
    const uint32_t hash = hash_of(inst, block);
    uint32_t& head = heads_[hash >> shift_];
    for (uint32_t at = head; at != 0; at = entries_[at].next) {
      Entry& entry = entries_[at];
      if (entry.hash == hash && is_equal(entry.value, inst, block)) return reuse_or_succeed(entry, value, block);
    }
    entries_.push_back({value, hash, std::exchange(head, entries_.size())});
    return {};
  }

 private:
  struct Entry {
    Value value;
    uint32_t hash;
    uint32_t next;
  };

  /// The first two operands count in either order, which spares asking whether they commute.
  HONE_ALWAYS_INLINE static uint32_t hash_of(const Inst& inst, const Block* block) {
    if (inst.operand_count() > Inst::few || inst.op == Op::Phi) return hash_of_unusual(inst, block);
    const auto [a, b, c] = inst.first_words();
    const uint32_t rest = inst.type.index * 0x3D4D51CBU + static_cast<uint32_t>(inst.op) * 0x1B873593U + c.index;
    return high_bits(mix_hash(0, uint64_t{rest ^ (a.index * b.index)} << 20 ^ (a.index + b.index)));
  }
  static uint32_t hash_of_unusual(const Inst& inst, const Block* block);
  static uint32_t high_bits(uint64_t hash) { return static_cast<uint32_t>(hash >> 32); }

  bool can_number_impure(const Inst& inst) const;
  bool is_equal(Value earlier, const Inst& inst, const Block* block) const;
  bool can_reuse(Value earlier, Value value, const Block* block) const;
  Value reuse_or_succeed(Entry& entry, Value value, const Block* block);

  Function& function_;
  const Module& module_;
  const Dominance& dominance_;
  const Constructs& constructs_;
  Vector<uint32_t> heads_;  // enough for the function as it is: a walk adds only a few instructions for each
  Vector<Entry> entries_;   // a chain ends at index 0
  unsigned shift_;          // from a hash to its place in `heads_`
};

}  // namespace hone
