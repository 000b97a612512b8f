// Takes arrays and structs of resources apart, level by level. A conversion says how, and where the parts are bound.
//
//   struct { sampler a[3]; sampler b; } s[2]     Merge, Split, Merge   =>   s.a[6]  s.b[2]
//                                                Split, Split, Keep    =>   s[0].a[3]  s[0].b  s[1].a[3]  s[1].b
#pragma once

#include "passes/descriptors/resource_editor.h"
#include "passes/descriptors/resources.h"

namespace hone::descriptors {

enum class Cut : uint8_t {
  Keep,   // this is a leaf, which gets a home
  Split,  // each member or element is a part of its own
  Merge,  // the dimension joins those around it in one linear index
};

using CutRule = Cut (*)(const Module& module, Value variable, Type type);
using PartId = uint32_t;  // zero is none

struct Part {
  Value variable{};
  Type type{};
  Cut cut = Cut::Keep;
  PartId parent = 0;
  uint32_t step = 0;  // from the parent, as in `InterfaceEntry::path`
  uint32_t depth = 0;

  // The merged dimensions around it.
  bool is_indexed = false;
  Type open_array{};   // the outermost, if its length is not known yet
  uint32_t scale = 1;  // the product of the other lengths

  Value home{};  // of a leaf: the variable that holds it, from the element `first` on
  uint32_t first = 0;

  uint32_t count() const { return open_array ? 0 : scale; }
};

/// The tree of parts of some variables. It grows on demand, since a few lines can declare any number of them.
class Parts {
 public:
  Parts(ResourceEditor& editor, CutRule rule) : editor_(editor), module_(editor.module()), rule_(rule) {}

  ResourceEditor& editor() const { return editor_; }
  /// Lasts until the tree grows.
  const Part& operator[](PartId id) const { return parts_[id]; }
  std::span<const PartId> roots() const { return roots_; }
  /// Those that have a home, in the order in which they got it.
  std::span<const PartId> housed() const { return housed_; }

  /// Retires the variable.
  void add_root(Value variable);
  PartId child(PartId parent, uint32_t step);
  /// In the order of the declarations.
  Vector<PartId> all_leaves();

  /// How many elements the linear index has. None if only the bound descriptors tell.
  Value length(PartId leaf);
  /// Makes one if need be: a variable named after the leaf's path, with the old one's set and binding.
  Value home(PartId leaf);
  void house_in_array(PartId leaf, Value array, uint32_t first);
  /// Gives `variable` the decorations of the members on the way to a leaf.
  void inherit_member_decorations(PartId leaf, Value variable);

  /// Once the leaf's home has its binding, and before the editor finishes.
  InterfaceEntry entry(PartId leaf, std::string_view conversion);

 private:
  PartId add(Part part);
  /// From below the root down to `id`.
  Vector<PartId> lineage(PartId id) const;
  std::string path_name(PartId leaf, std::string_view merged_dimension);
  void spend(size_t work, Value variable);

  ResourceEditor& editor_;
  Module& module_;
  CutRule rule_;
  Vector<Part> parts_{module_.arena(), 1};
  Vector<PartId> roots_{module_.arena()};
  Vector<PartId> housed_{module_.arena()};
  HashTable<PartId> children_{module_.arena(), 16};
  size_t budget_ = size_t{1} << 23;
};

/// What `bind_resource_arguments` must trace before the parts can be followed.
bool may_span_parts(const Module& module, Value variable, Type argument);

/// Has all code reach the leaves in their homes. With `clamp`, no linear index leaves its part.
void redirect_to_parts(Parts& parts, bool clamp);

}  // namespace hone::descriptors
