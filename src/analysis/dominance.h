// The dominator tree, numbered so that a query is two comparisons.
#pragma once

#include "ir/function.h"

namespace hone {

class Dominance {
 public:
  explicit Dominance(const Function& function);

  /// A block dominates itself.
  bool dominates(const Block* a, const Block* b) const {
    const Node& node = nodes_[a->index];
    return nodes_[b->index].rank - node.rank < node.size;
  }

  /// The immediate dominator; null for the entry.
  Block* parent(const Block* block) const { return nodes_[block->index].parent; }

  /// Each block comes before those it dominates, and these come next. Only back edges point backward.
  std::span<Block* const> preorder() const { return preorder_; }
  uint32_t rank(const Block* block) const { return nodes_[block->index].rank; }

  friend bool operator==(const Dominance&, const Dominance&) = default;

 private:
  struct Node {
    Block* parent = nullptr;
    uint32_t rank = 0;  // position in the preorder
    uint32_t size = 1;  // of the subtree

    friend bool operator==(const Node&, const Node&) = default;
  };

  void find_parents(const Function& function);

  Vector<Node> nodes_;
  Vector<Block*> preorder_;
};

}  // namespace hone
