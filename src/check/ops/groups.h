// The active lanes, split by subgroup or cluster.
#pragma once

#include <algorithm>
#include <span>

#include "check/run/machine.h"

namespace hone::check {

using Group = std::span<const Lane>;

/// Calls `visit` with the active lanes of each aligned run of `size` lanes.
template <class Visit>
void for_each_group(const Machine& machine, uint64_t size, Visit visit) {
  for (Group rest = machine.active; !rest.empty();) {
    const auto end = std::ranges::find_if(rest, [&](Lane lane) { return lane / size != rest[0] / size; });
    const auto count = static_cast<size_t>(end - rest.begin());
    visit(rest.first(count));
    rest = rest.subspan(count);
  }
}

}  // namespace hone::check
