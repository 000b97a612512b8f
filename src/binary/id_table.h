// What the reader knows about each id of the input.
#pragma once

#include "ir/instruction.h"
#include "support/hash_table.h"

namespace hone {

enum class IdState : uint8_t {
  Unseen,
  // Defined.
  Value,
  Function,
  Label,
  Group,
  Nothing,  // the result of a void call or of a debug instruction, which nothing may use
  // Used, but not defined yet. `value` is a placeholder that the definition fills.
  AwaitedLabel,
  AwaitedFunction,
  AwaitedGlobal,
  AwaitedPointer,
  AwaitedInVain,  // as a plain value, so no later definition can be right
};

struct IdEntry {
  static constexpr uint32_t everywhere = UINT32_MAX;

  Value value{};
  Value annotations{};  // names and decorations come before their object, and wait here
  uint32_t home = 0;    // the serial number of the defining block, or `everywhere`
  Flags flags;
  IdState state = IdState::Unseen;
  bool is_type = false;  // set at its first use as one

  bool is_awaited() const { return state >= IdState::AwaitedLabel; }
  bool is_undefined() const { return state == IdState::Unseen || is_awaited(); }
};

/// Dense for the ids that a module of its size would have, and hashed beyond, so that a huge id costs no memory.
class IdTable {
 public:
  IdTable(Arena& arena, Word bound, size_t module_words)
      : arena_(arena),
        dense_(arena, std::clamp<size_t>(bound, 1, module_words + 1024)),
        sparse_(arena, 0),
        overflow_(arena) {}

  /// Null for an id beyond the dense part.
  IdEntry* find_dense(Word id) { return id < dense_.size() ? dense_.data() + id : nullptr; }

  /// Beyond the dense part, an entry that is unseen. It is that of id 0, which is never written.
  const IdEntry& peek(Word id) const { return dense_.data()[id < dense_.size() ? id : 0]; }

  /// Entries never move.
  IdEntry& operator[](Word id) {
    if (IdEntry* const entry = find_dense(id)) return *entry;
    Sparse*& slot = sparse_.find(mix_hash(0, id), [&](const Sparse* other) { return other->id == id; });
    if (!slot) {
      slot = arena_.create<Sparse>(Sparse{id, {}});
      overflow_.push_back(slot);
    }
    return slot->entry;
  }

  /// One above the greatest id that has a record.
  Word bound() const {
    Word bound = dense_.size();
    while (bound > 1 && !dense_[bound - 1].value) --bound;
    for (const Sparse* sparse : overflow_) bound = std::max(bound, sparse->entry.value ? sparse->id + 1 : 0);
    return bound;
  }

  /// An id that something names and nothing defines, or zero.
  Word find_undefined() const {
    const auto is_missing = [](const IdEntry& entry) {
      return entry.is_awaited() || (entry.state == IdState::Unseen && (entry.annotations || !entry.flags.empty()));
    };
    if (const IdEntry* const found = std::ranges::find_if(dense_, is_missing); found != dense_.end()) {
      return static_cast<Word>(found - dense_.begin());
    }
    for (const Sparse* sparse : overflow_) {
      if (is_missing(sparse->entry)) return sparse->id;
    }
    return 0;
  }

 private:
  struct Sparse {
    Word id;
    IdEntry entry;
  };

  Arena& arena_;
  Vector<IdEntry> dense_;
  HashTable<Sparse*> sparse_;
  Vector<Sparse*> overflow_;
};

}  // namespace hone
