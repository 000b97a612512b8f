// The types that are left when members, elements and components are dropped, and where each part goes in them.
#pragma once

#include "passes/variables/shapes.h"

namespace hone {

struct Narrowing {
  static constexpr uint32_t everything = UINT32_MAX;

  /// For a vector, a mask of the components that stay. For an array, its new length. Never zero.
  uint32_t kept = everything;
  bool drops_unread_members = false;
  /// A run-time index may lie past the new length, and has to be moved to the last element.
  bool clamps = false;
};

class NarrowTypes {
 public:
  // What `new_position` gives for a part that is gone, and for the only component that is left of a vector.
  static constexpr uint32_t dropped = UINT32_MAX;
  static constexpr uint32_t sole = UINT32_MAX - 1;

  NarrowTypes(Module& module, const Shapes& shapes, std::span<const Narrowing> plan);

  const Narrowing& plan_of(uint32_t node) const { return plan_[shapes_.leader(node)]; }
  Type type_of(uint32_t node) const { return types_[shapes_.leader(node)]; }
  bool changes(uint32_t node) const { return node != 0 && type_of(node) != shapes_[node].type; }
  uint32_t width(uint32_t node) const { return member_count(module_, shapes_[node].type); }

  uint32_t new_position(uint32_t node, uint32_t position) const;

  /// Visits the old position of each part that stays.
  template <class Visit>
  void for_each_kept(uint32_t node, Visit visit) const {
    const bool is_array = shapes_[node].kind == ShapeNode::Array;
    const uint32_t count = is_array ? std::min(width(node), plan_of(node).kept) : width(node);
    for (uint32_t position = 0; position < count; ++position) {
      if (new_position(node, position) != dropped) visit(position);
    }
  }

  /// `wide` must be a plain constant.
  Value narrow_constant(Value wide, uint32_t node);

 private:
  struct NarrowConstant {
    Value wide;
    uint32_t leader;
    Value narrow;

    explicit operator bool() const { return bool(wide); }
  };

  Type make_type(uint32_t node);
  Type make_struct(uint32_t node);

  Module& module_;
  const Shapes& shapes_;
  std::span<const Narrowing> plan_;
  Vector<Type> types_;  // the new one of each leader
  HashTable<NarrowConstant> narrow_constants_;
};

}  // namespace hone
