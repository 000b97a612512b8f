// Which selections and loops each block lies in.
#pragma once

#include "ir/function.h"

namespace hone {

/// A header lies outside its own construct. In a kernel nothing lies in a construct.
struct Nesting {
  Block* construct = nullptr;      // the innermost header
  Block* loop = nullptr;           // the innermost loop
  Block* switch_header = nullptr;  // the innermost switch, if it is inside that loop
  uint32_t depth = 0;
  bool in_continue = false;      // of the innermost loop
  bool in_any_continue = false;  // of any loop

  friend bool operator==(const Nesting&, const Nesting&) = default;
};

class Constructs {
 public:
  explicit Constructs(const Function& function);

  const Nesting& operator[](const Block* block) const { return nestings_[block->index]; }

  /// Where the edges of `block` start: inside its own construct, if it is a header.
  Nesting at_end(Block* block) const;

  /// The loop whose trips execute `block`: a loop's header is part of it.
  Block* loop_around(Block* block) const { return block->is_loop() ? block : (*this)[block].loop; }

  uint32_t max_depth() const { return max_depth_; }

  friend bool operator==(const Constructs& a, const Constructs& b) { return a.nestings_ == b.nestings_; }

 private:
  const Function& function_;
  Vector<Nesting> nestings_;
  uint32_t max_depth_ = 0;
};

/// Whether `block`, which the loop's header dominates, comes after the loop.
inline bool is_past(const Block* loop, const Block* block) { return loop->merge && block->index >= loop->merge->index; }

}  // namespace hone
