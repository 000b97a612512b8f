// Random choices that are the same on every host, which the standard library's distributions are not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>

namespace hone::generator {

/// SplitMix64. Compilers evaluate arguments in different orders, so at most one argument of a call may draw a number,
/// directly or not. The elements of a braced list are evaluated in order, and may all draw.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
  }

  unsigned below(size_t limit) { return static_cast<unsigned>(bits() % limit); }
  /// Both ends included.
  unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }
  bool chance(unsigned percent) { return below(100) < percent; }

  template <class Container>
  auto pick(const Container& items) {
    return items[below(std::size(items))];
  }

  template <class T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

  /// An index below `size`, most often one of the last few.
  size_t recent(size_t size) { return size - 1 - below(size > 3 && chance(60) ? 3 : size); }

  /// An index into `weights`, of which at least one is positive.
  size_t weighted(std::span<const unsigned> weights) {
    unsigned total = 0;
    for (const unsigned weight : weights) total += weight;
    size_t index = 0;
    for (unsigned roll = below(total); roll >= weights[index]; ++index) roll -= weights[index];
    return index;
  }

 private:
  uint64_t state_;
};

}  // namespace hone::generator
