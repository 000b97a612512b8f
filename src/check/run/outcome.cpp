#include "check/run/outcome.h"

#include <algorithm>

namespace hone::check {

std::optional<Cell> Outcome::find(const Place& place, Scalar scalar) {
  if (place.kind == Place::Memory) return memory.peek(place.element, scalar);
  const auto found = std::ranges::lower_bound(observations, place, {}, &Observation::place);
  if (found == observations.end() || found->place != place) return std::nullopt;
  return found->cell;
}

}  // namespace hone::check
