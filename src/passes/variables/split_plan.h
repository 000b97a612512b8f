// Which levels of which variables to split.
#pragma once

#include "passes/variables/shapes.h"

namespace hone {

/// Below a struct that is kept, nothing is split. Nor is anything below a kept array that is loaded or stored as part
/// of a value, so such a value's pieces are plain members of it. Every answer is false for node zero.
class SplitPlan {
 public:
  SplitPlan(Module& module, const ModuleVariables& variables, const Shapes& shapes);

  bool splits_anything() const { return std::ranges::count(has_split_, true) != 0; }
  bool is_split(uint32_t node) const { return is_split_[shapes_.leader(node)]; }
  /// Whether the node or one below it is split.
  bool has_split(uint32_t node) const { return has_split_[node]; }

 private:
  void decide();
  void count_pieces(uint32_t node);
  bool must_stay_whole(uint32_t node) const;
  void keep_whole(uint32_t node);
  void stay_within_limits(const ModuleVariables& variables);

  Module& module_;
  const Shapes& shapes_;
  Vector<bool> is_split_;  // by leader
  Vector<bool> has_split_;
  Vector<uint32_t> pieces_;
};

}  // namespace hone
