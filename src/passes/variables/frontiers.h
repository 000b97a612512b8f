// Dominance frontiers: where what a block stores meets what other paths bring.
#pragma once

#include <optional>

#include "analysis/dominance.h"

namespace hone {

/// Many lists in one array.
template <class T>
class Lists {
 public:
  Lists(Arena& arena, size_t count) : heads_(arena, count), nodes_(arena, 1) {}

  size_t size() const { return nodes_.size() - 1; }
  bool starts_with(uint32_t list, T item) const { return heads_[list] != 0 && nodes_[heads_[list]].item == item; }
  void push_front(uint32_t list, T item) {
    nodes_.push_back({item, heads_[list]});
    heads_[list] = nodes_.size() - 1;
  }
  template <class Visit>
  void for_each(uint32_t list, Visit visit) const {
    for (uint32_t at = heads_[list]; at != 0; at = nodes_[at].next) visit(nodes_[at].item);
  }

 private:
  struct Node {
    T item;
    uint32_t next;
  };

  Vector<uint32_t> heads_;
  Vector<Node> nodes_;
};

/// A place where two stores to a local can meet.
struct LocalJoin {
  Block* block;
  uint32_t local;
  uint32_t incoming;  // where its contents start in promotion's list, one for each predecessor
  Value phi;          // once a load needs it
};

/// None if they are too large: a ladder of gotos has quadratically many entries.
inline std::optional<Lists<Block*>> dominance_frontiers(const Function& function, const Dominance& tree) {
  const size_t max_entries = (size_t{1} << 20) + 16 * function.blocks().size();
  Lists<Block*> frontiers(function.arena(), function.blocks().size());
  for (Block* block : function.blocks()) {
    if (block->predecessors.size() < 2) continue;
    for (const Edge edge : block->predecessors) {
      for (const Block* at = edge.block; at != tree.parent(block) && !frontiers.starts_with(at->index, block);
           at = tree.parent(at)) {
        frontiers.push_front(at->index, block);
      }
    }
    if (frontiers.size() > max_entries) return std::nullopt;
  }
  return frontiers;
}

}  // namespace hone
