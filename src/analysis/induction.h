// Recognizes the phis that one operation takes from each trip of a loop to the next.
#pragma once

#include <optional>

#include "analysis/dominance.h"

namespace hone {

/// `phi = Phi [before: start] [latch: next]`, where `next = op phi step`, and `step` is the same in every trip.
struct Induction {
  Value phi;
  Value start;
  Value next;
  Value step;
  Op op;  // a sum, difference, product, quotient or shift, of integers or floats

  friend bool operator==(const Induction&, const Induction&) = default;
};

std::optional<Induction> match_induction(const Module& module, const Dominance& dominance, Value phi);

/// Whether a value is made before control first comes to `header`.
inline bool is_made_before(const Module& module, const Dominance& dominance, Value value, const Block* header) {
  const Block* const home = module.block(value);
  return !home || (home != header && dominance.dominates(home, header));
}

}  // namespace hone
