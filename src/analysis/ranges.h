// What is known about the numbers that a value can be.
#pragma once

#include <limits>

#include "analysis/dominance.h"

namespace hone {

/// Holds for each component. A boolean is an integer of one bit. Bits above the width are clear in both masks.
struct IntegerFacts {
  uint64_t zeros;  // the bits that are known to be 0
  uint64_t ones;
  uint64_t unsigned_min;
  uint64_t unsigned_max;
  int64_t signed_min;
  int64_t signed_max;
};

/// Holds for each component. All but `may_be_nan` speak of the values that are not NaN.
struct FloatFacts {
  double min = -std::numeric_limits<double>::infinity();  // the two zeros count as equal
  double max = std::numeric_limits<double>::infinity();
  bool may_be_nan = true;
  bool is_integral = false;  // or infinite
};

/// Works facts out on demand, and keeps them for each value. It lasts for one walk, during which instructions may be
/// made, replaced by or rewritten to equal ones, and edges may be taken away.
class Ranges {
 public:
  Ranges(Function& function, const Dominance& /*dominance*/) : module_(function.module()) {}

  /// The facts where `block` runs: the conditions that lead there count too.
  IntegerFacts integer(Value /*value*/, const Block* /*block*/) { return {0, 0, 0, UINT64_MAX, INT64_MIN, INT64_MAX}; }
  FloatFacts floating(Value /*value*/, const Block* /*block*/) { return {}; }

 private:
  Module& module_;
};

}  // namespace hone
