#include "analysis/demands.h"
#include "ir/types.h"

namespace hone {
namespace {

// Masks lie below this number, and nodes from it on.
constexpr uint32_t first_demand_node = 1U << max_demanded_lanes;

bool is_tree(Demand demand) { return demand != Demand::All && static_cast<uint32_t>(demand) >= first_demand_node; }

bool has_lane_mask(const Module& module, Type type) {
  return is_vector(module, type) && member_count(module, type) <= max_demanded_lanes;
}

}  // namespace

DemandTrees::DemandTrees(Module& module)
    : module_(module),
      nodes_(module.arena()),
      unions_(module.arena(), 0),
      turns_(module.arena()),
      pending_(module.arena()) {}

DemandTrees::Halves DemandTrees::halves(Demand demand) const {
  if (is_tree(demand)) return nodes_[static_cast<uint32_t>(demand) - first_demand_node];
  // Only an invalid module has a mask here.
  const Demand both = demand == Demand::Nothing ? Demand::Nothing : Demand::All;
  return {both, both};
}

Demand DemandTrees::join(Halves parts) {
  if (parts[0] == parts[1] && (parts[0] == Demand::Nothing || parts[0] == Demand::All)) return parts[0];
  nodes_.push_back(parts);
  ++work_;
  return Demand{first_demand_node + nodes_.size() - 1};
}

template <class Visit>
Demand DemandTrees::descend(Demand demand, uint32_t count, uint32_t index, Visit visit) const {
  while (count > 1) {
    const uint32_t lower = count / 2;
    const bool is_upper = index >= lower;
    visit(Turn{demand, is_upper});
    demand = halves(demand)[is_upper ? 1 : 0];
    index -= is_upper ? lower : 0;
    count = is_upper ? count - lower : lower;
  }
  return demand;
}

/// An array whose length is not known yet takes the longest that there can be.
uint32_t DemandTrees::width(Type type) const {
  const uint32_t count = member_count(module_, type);
  return count == 0 && module_.op(type) == Op::TypeArray ? UINT32_MAX : count;
}

Type DemandTrees::part_type(Type type, Word index) const {
  return module_[type].id(module_.op(type) == Op::TypeStruct ? index : 0);
}

Demand DemandTrees::at(Demand whole, Type type, std::span<const Word> path) const {
  for (const Word index : path) {
    if (whole == Demand::Nothing || whole == Demand::All) return whole;
    if (index >= width(type)) return Demand::All;
    if (has_lane_mask(module_, type))
      return (static_cast<uint32_t>(whole) >> index & 1) != 0 ? Demand::All : Demand::Nothing;
    whole = descend(whole, width(type), index, [](Turn /*turn*/) {});
    type = part_type(type, index);
  }
  return whole;
}

Demand DemandTrees::with(Demand whole, Type type, std::span<const Word> path, Demand part) {
  turns_.clear();
  for (const Word index : path) {
    if (index >= width(type)) return Demand::All;
    if (has_lane_mask(module_, type)) {
      const uint32_t every = (1U << width(type)) - 1;
      const uint32_t others = static_cast<uint32_t>(whole) & every & ~(1U << index);
      const uint32_t mask = others | (part == Demand::Nothing ? 0 : 1U << index);
      part = mask == every ? Demand::All : Demand{mask};
      break;
    }
    whole = descend(whole, width(type), index, [&](Turn turn) { turns_.push_back(turn); });
    type = part_type(type, index);
  }
  for (const Turn turn : reversed(turns_)) {
    Halves parts = halves(turn.from);
    const bool is_same = std::exchange(parts[turn.is_upper ? 1 : 0], part) == part;
    part = is_same ? turn.from : join(parts);
  }
  return part;
}

DemandTrees::Union& DemandTrees::slot_for(Demand a, Demand b) {
  const uint64_t key = uint64_t{static_cast<uint32_t>(a)} << 32 | static_cast<uint32_t>(b);
  return unions_.find(mix_hash(0, key), [&](const Union& known) { return known.a == a && known.b == b; });
}

std::optional<Demand> DemandTrees::known_union(Demand a, Demand b) {
  if (a == b || b == Demand::Nothing) return a;
  if (a == Demand::Nothing) return b;
  if (is_tree(a) != is_tree(b)) return Demand::All;
  if (!is_tree(a)) return Demand{static_cast<uint32_t>(a) | static_cast<uint32_t>(b)};
  const Union& known = slot_for(a, b);
  return known ? std::optional(known.result) : std::nullopt;
}

// Each union is remembered. Along a chain of inserts the pairs then differ in one path only, and cost no more.
Demand DemandTrees::unite(Demand a, Demand b) {
  if (const std::optional<Demand> known = known_union(a, b)) return *known;
  Demand result = a;
  pending_.push_back({a, b});
  while (!pending_.empty()) {
    const auto [left, right] = pending_.back();
    const Halves of_left = halves(left);
    const Halves of_right = halves(right);
    const std::optional<Demand> lower = known_union(of_left[0], of_right[0]);
    const std::optional<Demand> upper = known_union(of_left[1], of_right[1]);
    if (!lower || !upper) {
      const size_t side = lower ? 1 : 0;
      pending_.push_back({of_left[side], of_right[side]});
      continue;
    }
    const Halves both = {*lower, *upper};
    result = both == of_left ? left : both == of_right ? right : join(both);
    slot_for(left, right) = {left, right, result};
    pending_.pop_back();
    ++work_;
  }
  return result;
}

}  // namespace hone
