// Side tables that a pass keeps for a while. They are dense over the whole pool, yet cost nothing to make or clear.
#pragma once

#include <bit>

#include "ir/module.h"

namespace hone {

/// Maps values to a `T` of 32 bits. An absent value reads as `T{}`.
template <class T>
class ValueMap {
 public:
  explicit ValueMap(Module& module)
      : module_(module),
        table_(module.idle_tables_.empty() ? *module.arena().create<StampedTable>(module.arena())
                                           : *module.idle_tables_.pop_back()) {
    module.idle_tables_.reserve(module.idle_tables_.size() + max_lent);
    clear();
  }
  ValueMap(const ValueMap&) = delete;
  ValueMap& operator=(const ValueMap&) = delete;
  ~ValueMap() { module_.idle_tables_.push_back(&table_); }

  T operator[](Value value) const {
    if (value.index >= table_.entries.size()) return T{};
    const StampedTable::Entry entry = table_.entries[value.index];
    return entry.stamp == stamp_ ? std::bit_cast<T>(entry.content) : T{};
  }

  void set(Value value, T content) {
    if (value.index >= table_.entries.size()) grow();
    table_.entries[value.index] = {stamp_, std::bit_cast<uint32_t>(content)};
  }

  void clear() { stamp_ = ++table_.stamp; }

 private:
  static constexpr size_t max_lent = 8;  // room for this many means that the destructor never allocates

  HONE_NEVER_INLINE void grow() { table_.entries.resize(module_.size() + module_.size() / 8); }

  Module& module_;
  StampedTable& table_;
  uint32_t stamp_ = 0;
};

/// A bit for each value that existed when the set was made.
class ValueSet {
 public:
  explicit ValueSet(Module& module)
      : module_(module),
        words_(module.idle_bit_sets_.empty() ? *module.arena().create<Vector<uint64_t>>(module.arena())
                                             : *module.idle_bit_sets_.pop_back()),
        touched_(module.arena()) {
    module.idle_bit_sets_.reserve(module.idle_bit_sets_.size() + max_lent);
    words_.resize(module.size() / 64 + 1);
  }
  ValueSet(const ValueSet&) = delete;
  ValueSet& operator=(const ValueSet&) = delete;
  ~ValueSet() {
    for (const uint32_t word : touched_) words_.data()[word] = 0;
    module_.idle_bit_sets_.push_back(&words_);
  }

  bool contains(Value value) const { return (words_[value.index / 64] & bit(value)) != 0; }

  /// Returns whether the value is new to the set.
  bool insert(Value value) {
    uint64_t& word = words_[value.index / 64];
    if ((word & bit(value)) != 0) return false;
    if (word == 0) touched_.push_back(value.index / 64);
    word |= bit(value);
    return true;
  }

 private:
  static constexpr size_t max_lent = 8;

  static uint64_t bit(Value value) { return uint64_t{1} << (value.index % 64); }

  Module& module_;
  Vector<uint64_t>& words_;
  Vector<uint32_t> touched_;
};

}  // namespace hone
