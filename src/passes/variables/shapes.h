// What is done to each part of each variable whose type may change.
//
// A variable's shape is the tree of its type, in which one node stands for all the elements of an array. A copy moves
// a part without looking at it, so it counts as no use: it joins the nodes on its two sides, which then share one
// record of their use, and so change in the same way.
#pragma once

#include "analysis/module_variables.h"
#include "passes/variables/plain_constants.h"

namespace hone {

struct ShapeNode {
  enum Kind : uint8_t { Leaf, Vector, Array, Struct };  // a matrix is a leaf

  Type type;
  uint32_t size;    // of the subtree, whose other nodes follow
  uint32_t weight;  // how many leaves and vectors a value of the type holds, or UINT32_MAX if too many or not known
  Kind kind;
  bool is_in_array;

  bool is_aggregate() const { return kind == Array || kind == Struct; }
};

struct ShapeUse {
  // Zero if no part is. For a vector, a mask of components. For an array, how many elements constant indices reach.
  uint32_t read = 0;
  uint32_t written = 0;

  bool is_indexed = false;  // by an access chain
  bool is_dynamic = false;  // and not only with constants
  bool is_pinned = false;   // its type cannot change
  bool is_shared = false;   // between invocations
  bool is_in_array = false;

  // What happens to it as, or as part of, a whole array or struct.
  bool is_loaded_whole = false;  // for a user that needs the type as it is
  bool is_stored_whole = false;  // from a value that would take instructions, or too long, to take apart
  bool is_filled = false;        // from a constant that lists its members
  bool is_moved_whole = false;   // by any load, store or copy
};

struct DynamicIndex {
  Value index;
  Value access;
  uint32_t node;
  bool is_write;
};

class Shapes {
 public:
  /// Whether a member that is extracted from a load counts as loaded on its own.
  enum class Extracts : uint8_t { Followed, NeedTheWhole };

  /// Nodes are numbered from 1, so zero is none.
  struct Place {
    uint32_t node;
    bool is_inside;  // a part of the vector or leaf, and not all of it
  };

  /// Looks at the variables for which `is_wanted` holds, of those that may change.
  Shapes(Module& module, const ModuleVariables& variables, Extracts extracts,
         bool (*is_wanted)(const Module&, const SurveyedVariable&));

  uint32_t end() const { return nodes_.size(); }
  bool empty() const { return end() == 1; }
  const ShapeNode& operator[](uint32_t node) const { return nodes_[node]; }
  uint32_t root(uint32_t variable) const { return roots_[variable]; }
  /// The node of member `position`, which is the same for every element of an array.
  uint32_t child(uint32_t node, uint32_t position) const;

  /// The one node that stands for all those that copies join.
  uint32_t leader(uint32_t node) const { return leaders_[node]; }
  const ShapeUse& use(uint32_t node) const { return uses_[leader(node)]; }

  Place place(const VariableAccess& access) const;
  /// The node that a load or followed extract yields, if that is a vector, array or struct.
  uint32_t node_of(Value loaded) const { return loaded_nodes_[loaded]; }
  /// Whether more than copies and followed extracts use the array or struct that a load or OpCopyMemory reads.
  bool needs_whole(Value read) const { return needs_whole_[read] != 0; }
  /// Whether the use is an extract that was followed.
  bool is_followed(const LoadedUse& use) const { return follow(use).node != 0; }
  bool is_plain_constant(Value value) { return constants_.contains(value); }

  /// Those into arrays, function by function.
  std::span<const DynamicIndex> dynamic_indices() const { return dynamic_indices_; }

 private:
  bool add_nodes(Type type, bool is_in_array, unsigned depth, uint32_t limit);
  void join_copies();
  uint32_t find_leader(uint32_t node);
  Place follow(const LoadedUse& use) const;
  uint32_t copied_node(const VariableAccess& write) const;

  void note_variable(const SurveyedVariable& variable, uint32_t root);
  void note_access(const VariableAccess& access);
  void note_path(const VariableAccess& access);
  void note_position(uint32_t node, uint32_t position, uint32_t ShapeUse::* direction);
  void note_loaded_use(const LoadedUse& use);
  void note_whole_read(uint32_t node, Value read);
  void note_whole_write(uint32_t node, Value value);
  template <class Field>
  void set_throughout(uint32_t node, Field ShapeUse::* field, Field value);

  Module& module_;
  const ModuleVariables& variables_;
  Extracts extracts_;
  PlainConstants constants_;
  Vector<ShapeNode> nodes_;
  Vector<uint32_t> roots_;
  Vector<uint32_t> leaders_;
  Vector<ShapeUse> uses_;
  Vector<DynamicIndex> dynamic_indices_;
  ValueMap<uint32_t> loaded_nodes_;  // also for the source of an OpCopyMemory
  ValueMap<uint32_t> is_copy_;       // the writes that join two nodes
  ValueMap<uint32_t> needs_whole_;
  uint64_t filling_budget_;  // in leaves and vectors of constants
};

}  // namespace hone
