// The loops of a shader: their induction variables, their ways out, and how often they go around.
#pragma once

#include "analysis/constructs.h"
#include "analysis/induction.h"
#include "analysis/trip_counts.h"

namespace hone {

/// A branch that a trip has to pass in order to come around.
struct LoopTest {
  Block* block = nullptr;
  Block* stay = nullptr;  // where it goes when passed
  TripCount passes;       // before it first fails

  Block* leave() const { return block->if_true() == stay ? block->if_false() : block->if_true(); }

  friend bool operator==(const LoopTest&, const LoopTest&) = default;
};

struct Loop {
  Block* header;
  Block* latch;             // the source of the back edge
  uint32_t end = 0;         // its blocks are those from the header's index up to this
  uint32_t exit_count = 0;  // edges to the merge, and blocks that end the function
  /// How often the back edge is taken. So with the test at the bottom, the body runs once more than this.
  TripCount trips{};
  LoopTest test{};  // the one that sets `trips.greatest`, if that is bounded
  uint32_t first_induction = 0;
  uint32_t induction_count = 0;

  bool contains(const Block* block) const { return block->index >= header->index && block->index < end; }

  friend bool operator==(const Loop&, const Loop&) = default;
};

inline bool has_loop_hint(const Module& module, const Block* header, spv::LoopControl hint) {
  return header->hints && has_bit(module[header->hints].literal(0), hint);
}

/// Has the loops with a back edge. A kernel has no constructs, and so none.
class Loops {
 public:
  Loops(const Function& function, const Dominance& dominance, const Constructs& constructs);

  /// In block order: each loop is followed by those inside it.
  std::span<const Loop> all() const { return loops_; }
  std::span<const Induction> inductions(const Loop& loop) const {
    return std::span<const Induction>(inductions_).subspan(loop.first_induction, loop.induction_count);
  }

  friend bool operator==(const Loops&, const Loops&) = default;

 private:
  void find_extents(const Function& function, const Constructs& constructs);

  Vector<Loop> loops_;
  Vector<Induction> inductions_;
};

}  // namespace hone
