// Only decorations change: the widest varying goes first, each to the first location with room.
//
//   location 0: vec2 a;  location 3: vec3 b;  location 4: float c;  location 7: vec2 d
//     =>      location 0: b, c;  location 1: a, d
//
// Varyings share a location only if their scalar types and qualifiers are the same, as Vulkan demands. Aggregates, and
// what transform feedback captures, keep their locations and have them to themselves.
#include "stages/packing.h"

#include <set>
#include <tuple>

#include "stages/moves.h"

namespace hone::stages {
namespace {

struct Movable {
  const Varying* output;
  const Varying* input;  // or null

  uint32_t size() const { return output->leaf().end() - output->leaf().slot; }
};

class SlotAllocator {
 public:
  using Qualifiers = std::vector<std::vector<Word>>;
  using Company = std::tuple<Number, Qualifiers, Qualifiers>;

  void reserve(const Varying& varying) {
    for (const Leaf& leaf : varying.leaves) taken_.insert({leaf.location(), leaf.last_location()});
  }

  uint32_t allocate(const Company& company, uint32_t size) {
    std::vector<uint32_t>& open = first_free_slots_[company];
    const auto has_room = [&](uint32_t slot) { return slot % slots_per_location + size <= slots_per_location; };
    auto found = std::ranges::find_if(open, has_room);
    if (found == open.end()) found = open.insert(found, take_locations(size > slots_per_location) * slots_per_location);
    const uint32_t slot = std::exchange(*found, *found + size);
    if (*found % slots_per_location == 0 || size > slots_per_location) open.erase(found);
    return slot;
  }

 private:
  uint32_t take_locations(bool needs_two) {
    while (taken_.contains(lowest_free_)) ++lowest_free_;
    const uint32_t more = needs_two ? 1 : 0;
    uint32_t location = lowest_free_;
    while (taken_.contains(location) || taken_.contains(location + more)) ++location;
    taken_.insert({location, location + more});
    return location;
  }

  std::set<uint32_t> taken_;
  uint32_t lowest_free_ = 0;
  std::map<Company, std::vector<uint32_t>> first_free_slots_;  // of the locations that are partly filled
};

void move_to(const Side& side, const Varying& varying, uint32_t slot, Result& result) {
  if (slot == varying.leaf().slot) return;
  Module& module = side.module();
  const Value variable = varying.variable->value;
  set_decoration_number(module, variable, spv::Decoration::Location, slot / slots_per_location);
  if (slot % slots_per_location != 0 || side.has(varying, spv::Decoration::Component)) {
    set_decoration_number(module, variable, spv::Decoration::Component, slot % slots_per_location);
  }
  result.interface_map.push_back(moved("pack-locations", side, varying, varying.leaf().slot, slot));
}

}  // namespace

void pack_locations(const Boundary& boundary, Result& produced, Result& consumed) {
  const auto& [outputs, inputs] = boundary;
  SlotAllocator allocator;
  std::vector<Movable> movables;
  std::set<const Varying*> moving_inputs;
  for (const Varying& output : outputs.varyings()) {
    const std::vector<const Varying*> partners = inputs.partners(output);
    const Varying* const input = partners.empty() ? nullptr : partners.front();
    if (output.is_aggregate || (input && input->is_aggregate) || outputs.has(output, spv::Decoration::Offset)) {
      allocator.reserve(output);
    } else {
      movables.push_back({&output, input});
      moving_inputs.insert(input);
    }
  }
  for (const Varying& input : inputs.varyings()) {
    if (!moving_inputs.contains(&input)) allocator.reserve(input);
  }

  std::ranges::stable_sort(movables, {}, [](const Movable& one) { return one.output->leaf().slot; });
  std::ranges::stable_sort(movables, std::greater{}, &Movable::size);
  for (const Movable& movable : movables) {
    const auto [output, input] = movable;
    const uint32_t slot = allocator.allocate({output->leaf().number, outputs.qualifiers(*output),
                                              input ? inputs.qualifiers(*input) : outputs.qualifiers(*output)},
                                             movable.size());
    move_to(outputs, *output, slot, produced);
    if (input) move_to(inputs, *input, slot, consumed);
  }
}

}  // namespace hone::stages
