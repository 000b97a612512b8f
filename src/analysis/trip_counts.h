// How often a branch in a loop goes one way before it first goes the other.
#pragma once

#include "analysis/dominance.h"

namespace hone {

class Ranges;
struct Relation;

struct TripCount {
  static constexpr uint64_t unbounded = UINT64_MAX;

  uint64_t least = 0;
  uint64_t greatest = unbounded;

  bool is_exact() const { return least == greatest && greatest != unbounded; }

  friend bool operator==(const TripCount&, const TripCount&) = default;
};

class TripCounter {
 public:
  TripCounter(const Function& function, const Dominance& dominance, Ranges& ranges)
      : function_(function), module_(function.module()), dominance_(dominance), ranges_(ranges) {}

  /// How many trips of the loop at `header` take the edge, given as a block and the position of its successor. Every
  /// trip that comes around must have taken it.
  TripCount count_passes(const Block* header, Edge stay);

 private:
  template <class Numbers>
  TripCount count_while(const Relation& relation, const Block* header);

  const Function& function_;
  const Module& module_;
  const Dominance& dominance_;
  Ranges& ranges_;
};

}  // namespace hone
