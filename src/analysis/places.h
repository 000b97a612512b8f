// The alias analysis: names the memory that each pointer leads to, and says which names may overlap.
//
// Places form a tree. Regions are at the top, then variables and other roots, then a level for each index:
//
//   exposed - external - buffers - %items - member 0 - element i + 1 - member 2
//
// Pointers with the same root and indices get the same place. Two places are apart if, at some level, they are
// different members, or elements at different distances from one index.
//
// An index stands for the latest value of its instruction. So two places can be compared only along a path that does
// not compute the indices of one of them again.
#pragma once

#include "ir/function.h"
#include "ir/value_map.h"

namespace hone {

/// The places that are not named here are variables, other roots, and their parts.
enum class Place : uint32_t {
  None,      // nothing in the shader writes it, yet it is not known to be constant
  Constant,  // holds the variables that are `ReadOnly`
  Sealed,    // holds the locals whose address does not escape
  Exposed,   // holds the rest, which a call or an unknown instruction may touch
  Locals,
  Private,
  External,  // other invocations or stages can see it
  Outputs,
  Workgroup,
  Payloads,
  Buffers,
  Unrestricted,  // the buffers, images and device addresses that may overlap each other
};

class Places {
 public:
  explicit Places(Function& function);

  /// A region, if the memory is coherent or the pointer is too odd to follow.
  Place of(Value pointer);
  /// None unless `index` is in range.
  Place member(Place whole, uint32_t index);

  uint32_t size() const { return nodes_.size(); }
  static bool is_region(Place place) { return place <= Place::Unrestricted; }
  Place parent(Place place) const { return node(place).parent; }
  /// The innermost region that holds the place, or is it.
  Place region(Place place) const { return node(place).region; }
  Type type(Place place) const { return node(place).type; }

  /// The place that an index has selected this one from, and that surely holds all of it. Otherwise none.
  Place whole(Place place) const {
    return node(place).overlaps || is_region(parent(place)) ? Place::None : parent(place);
  }
  /// Which member of its `whole` the place is, if that is a constant in range.
  std::optional<uint32_t> position(Place place) const;
  /// Whether the place is member `index` of its `whole`, which may be an array of unknown length.
  bool is_member(Place place, uint32_t index) const {
    return whole(place) != Place::None && !node(place).base && node(place).offset == index;
  }
  /// Whether the place is an array of buffers, whose elements may be bound to the same memory.
  bool holds_blocks(Place place) const { return node(place).holds_blocks; }
  /// The smallest place around this one that does not depend on a run-time index.
  Place fixed_around(Place place) const;

  /// Siblings of one family never overlap.
  uint32_t family(Place place) const {
    return node(place).overlaps ? ~static_cast<uint32_t>(place) : node(place).base.index;
  }
  bool may_overlap(Place a, Place b) const;

 private:
  /// The value `base + offset`, where the sum wraps. A constant has no base.
  struct Index {
    Value base;
    uint64_t offset;
  };

  struct Node {
    uint64_t offset;
    Value base;
    Type type;
    Place parent;
    Place region;
    uint8_t depth;
    bool overlaps;  // with any sibling
    bool holds_blocks;
  };

  const Node& node(Place place) const { return nodes_[static_cast<uint32_t>(place)]; }
  Place add(Place parent, Index index, Type type, bool overlaps);
  Place child(Place parent, Index index, Type type);

  /// Tells a root from its siblings, among which a region has its own number for an offset.
  static Index root_index(Value root) { return {{}, uint64_t{root.index} << 32}; }
  Place of_root(Value pointer);
  Place of_variable(Value variable, Place region, Type type);
  Place of_chain(Value chain, Place base);
  Index split_index(Value index) const;
  bool holds_coherent(Type type);

  Module& module_;
  Vector<Node> nodes_;
  HashTable<uint32_t> children_;
  ValueMap<uint32_t> known_;  // for each pointer, one more than its place
  ValueMap<uint32_t> is_sealed_;
  ValueMap<uint32_t> is_searched_;  // the types in which nothing is coherent
  Vector<Value> pending_;
};

}  // namespace hone
