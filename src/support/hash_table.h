// A flat table of small entries. The caller supplies hashes and equality, so keys can live elsewhere.
#pragma once

#include <bit>
#include <cstdint>

#include "support/vector.h"

namespace hone {

/// Adds a word to a running hash. The high bits are the well-mixed ones.
constexpr uint64_t mix_hash(uint64_t hash, uint64_t word) { return (std::rotl(hash, 23) ^ word) * 0x9E3779B97F4A7C15U; }

/// `Entry{}` marks a free slot, and converts to false.
template <class Entry>
class HashTable {
 public:
  HashTable(Arena& arena, size_t expected) : arena_(arena), slots_(arena, std::bit_ceil(2 * expected + 8)) {}

  /// The entry for which `matches` holds, or else a free slot that the caller may fill until the next call.
  template <class Matches>
  Entry& find(uint64_t full_hash, Matches matches) {
    if (2 * used_ >= slots_.size()) grow();
    const auto hash = static_cast<uint32_t>(full_hash >> 32);
    const uint32_t mask = slots_.size() - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
      Slot& slot = slots_[at];
      if (!slot.entry) {
        slot.hash = hash;
        ++used_;
        return slot.entry;
      }
      if (slot.hash == hash && matches(slot.entry)) return slot.entry;
    }
  }

  void clear() {
    std::fill(slots_.begin(), slots_.end(), Slot{});
    used_ = 0;
  }

 private:
  struct Slot {
    uint32_t hash;
    Entry entry;
  };

  HONE_NEVER_INLINE void grow() {
    used_ = static_cast<uint32_t>(std::ranges::count_if(slots_, [](const Slot& slot) { return bool(slot.entry); }));
    Vector<Slot> larger(arena_, std::max<size_t>(slots_.size(), std::bit_ceil(size_t{3} * used_)));
    const uint32_t mask = larger.size() - 1;
    for (const Slot& slot : slots_) {
      if (!slot.entry) continue;
      uint32_t at = slot.hash & mask;
      while (larger[at].entry) at = (at + 1) & mask;
      larger[at] = slot;
    }
    slots_.swap(larger);
  }

  Arena& arena_;
  Vector<Slot> slots_;
  uint32_t used_ = 0;  // counts free slots that were handed out, filled or not
};

}  // namespace hone
