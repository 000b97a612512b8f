// Which blocks of a shader run equally often.
#pragma once

#include "analysis/constructs.h"
#include "analysis/dominance.h"

namespace hone {

/// A region is a row of blocks, each of which dominates the next and is sure to lead to it, if the loops between them
/// end. A loop here is one that can repeat.
class Regions {
 public:
  Regions(const Function& function, const Dominance& tree, const Constructs& constructs);

  const Dominance& tree() const { return tree_; }
  bool has_loops() const { return has_loops_; }

  /// The first block of the region.
  Block* start(const Block* block) const { return places_[block->index].start; }
  /// The header of the innermost loop, which may be the block itself.
  Block* loop(const Block* block) const { return places_[block->index].loop; }
  /// In the dominator tree.
  uint32_t depth(const Block* block) const { return places_[block->index].depth; }

  /// In logarithmic time.
  Block* common_dominator(Block* a, const Block* b) const;

  /// The block that runs just when `block` is entered from above, if there is one.
  static Block* sole_way_into(const Block* block);

 private:
  struct Place {
    Block* start;
    Block* loop;
    Block* shortcut;  // a dominator, chosen so that the distances are the digits of a skew binary number
    uint32_t depth;
  };

  Block* shortcut(const Block* block) const { return places_[block->index].shortcut; }

  const Dominance& tree_;
  Vector<Place> places_;
  bool has_loops_ = false;
};

}  // namespace hone
