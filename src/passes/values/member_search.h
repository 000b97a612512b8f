// Follows one member of a composite back through the instructions that only pass it along.
#pragma once

#include "ir/types.h"

namespace hone {

/// The type of the part that `path` selects. None if there is no such part.
inline Type type_at(const Module& module, Type type, std::span<const Word> path) {
  for (const Word index : path) type = member_type(module, type, index);
  return type;
}

/// An order of extracts in which those of one member are neighbours, and each comes before those of its parts.
inline bool is_in_path_order(const Module& module, Value a, Value b) {
  const std::span<const Word> left = module[a].literals();
  const std::span<const Word> right = module[b].literals();
  return same_operands(left, right) ? a.index < b.index : std::ranges::lexicographical_compare(left, right);
}

class MemberSearch {
 public:
  /// Searches at once. Given the member's `type`, it can also look through copies into another layout.
  MemberSearch(Module& module, Value composite, Literals path, Type type = {});

  /// False if a search that starts at such an instruction would end there.
  static bool can_leave(Op op);

  bool has_moved() const { return has_moved_; }
  /// Where the search ended. With an empty path, this is the member itself.
  Value composite() const { return composite_; }
  std::span<const Word> path() const { return path_; }

 private:
  bool step();
  bool step_past_phi();
  bool step_past_insert(const Inst& insert);
  bool step_into_parts(std::span<const Value> parts, Word index);
  bool move_to(Value value, size_t indices_used);

  Module& module_;
  Value composite_;
  Vector<Word> path_;  // reversed while the search runs
  bool is_free_of_layout_;
  bool has_moved_ = false;
  unsigned steps_ = 0;
};

}  // namespace hone
