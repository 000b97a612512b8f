// Side tables that a pass keeps for a while. They are dense over the whole pool, yet cost next to nothing to make or
// clear.
#pragma once

#include <bit>

#include "ir/module.h"

namespace hone {

/// Maps values to a `T` of 32 bits. An absent value reads as all zeros.
template <class T>
class ValueMap {
 public:
  explicit ValueMap(Pool& pool) : table_(pool.map_tables.lend()) {}
  ValueMap(const ValueMap&) = delete;
  ValueMap& operator=(const ValueMap&) = delete;
  ~ValueMap() {
    clear();
    table_.is_lent = false;
  }

  T operator[](Value value) const { return std::bit_cast<T>(table_.entries[value.index]); }

  void set(Value value, T content) {
    uint32_t& entry = table_.entries[value.index];
    table_.touched.push_back_if(entry == 0, value.index);
    entry = std::bit_cast<uint32_t>(content);
  }

  void clear() {
    for (const uint32_t index : table_.touched) table_.entries[index] = 0;
    table_.touched.clear();
  }

  /// A quick test for the walks that care about few instructions. Brings the operands up to date.
  HONE_ALWAYS_INLINE bool has_operand_of(const Pool& pool, const Inst& inst) const {
    uint32_t found = 0;
    pool.for_each_operand_or_none(inst, [&](Value operand) { found |= table_.entries[operand.index]; });
    return found != 0;
  }

 private:
  ScratchTables<uint32_t>::Table& table_;
};

/// Gives each value a small number up to `Last`, which is cheaper to write than a map. All start at zero.
template <class Mark, Mark Last>
class ValueMarks {
 public:
  explicit ValueMarks(Pool& pool) : table_(pool.mark_tables.lend()) {
    // Each borrower's marks are numbers above all those that the table holds.
    constexpr auto count = static_cast<uint16_t>(Last);
    if (table_.stamp > UINT16_MAX - count) {
      std::ranges::fill(table_.entries, 0);
      table_.stamp = 0;
    }
    base_ = std::exchange(table_.stamp, static_cast<uint16_t>(table_.stamp + count));
  }
  ValueMarks(const ValueMarks&) = delete;
  ValueMarks& operator=(const ValueMarks&) = delete;
  ~ValueMarks() { table_.is_lent = false; }

  Mark operator[](Value value) const {
    return static_cast<Mark>(std::max<int64_t>(table_.entries[value.index] - base_, 0));
  }
  /// For any mark but zero.
  bool has(Value value, Mark mark) const { return table_.entries[value.index] == stamp(mark); }
  void set(Value value, Mark mark) { table_.entries[value.index] = stamp(mark); }

 private:
  uint16_t stamp(Mark mark) const { return static_cast<uint16_t>(base_ + mark); }

  ScratchTables<uint16_t>::Table& table_;
  int64_t base_;  // of a type that no store to a record or a table can alias
};

class ValueSet {
 public:
  explicit ValueSet(Pool& pool) : marks_(pool) {}

  bool contains(Value value) const { return marks_.has(value, Member); }

  /// Returns whether the value is new to the set.
  bool insert(Value value) {
    const bool is_new = !contains(value);
    marks_.set(value, Member);
    return is_new;
  }

 private:
  enum Mark : uint8_t { Member = 1 };

  ValueMarks<Mark, Member> marks_;
};

}  // namespace hone
