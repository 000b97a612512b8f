// The memory behind a pass's side tables. It is lent and handed back, so that a small function in a large module
// costs little, and it grows with the pool, so that a lookup needs no check of its index.
#pragma once

#include "support/vector.h"

namespace hone {

template <class Entry>
class ScratchTables {
 public:
  struct Table {
    explicit Table(Arena& arena) : entries(arena), touched(arena) {}

    Vector<Entry> entries;  // one for each record; new ones are zero
    bool is_lent = false;

    // Two ways to forget what the entries held. Each kind of borrower uses one.
    Vector<uint32_t> touched;
    Entry stamp = 0;
  };

  ScratchTables(Arena& arena, size_t room) : arena_(arena), tables_(arena), room_(room) {}

  /// The table is the caller's until that clears `is_lent`.
  Table& lend() {
    Table* const* const idle = std::ranges::find(tables_, false, &Table::is_lent);
    Table& table = idle != tables_.end() ? **idle : add_table();
    if (table.entries.size() != size_) table.entries.resize(size_);
    table.is_lent = true;
    return table;
  }

  void grow_to(uint32_t size) {
    size_ = size;
    for (Table* table : tables_) {
      if (table->is_lent) table->entries.resize(size);
    }
  }

 private:
  HONE_NEVER_INLINE Table& add_table() {
    tables_.push_back(arena_.create<Table>(arena_));
    tables_.back()->entries.reserve(room_);
    return *tables_.back();
  }

  Arena& arena_;
  Vector<Table*> tables_;
  size_t room_;  // how many entries to set aside, so that a table seldom moves
  uint32_t size_ = 0;
};

}  // namespace hone
