// Where each value is still needed.
#pragma once

#include "analysis/constructs.h"
#include "analysis/dominance.h"

namespace hone {

/// Instructions are numbered in block order, and point `n` is the moment after instruction `n`. The phis of a block
/// count as one instruction, which follows the label; in the entry block the parameters take their place. A phi's
/// operand is read by the terminator of its predecessor. Debug instructions have no number and read nothing.
///
/// Time goes with the sum of the live sets, so a pass that must stay linear uses `estimate_loop_pressure`.
class Liveness {
 public:
  /// The points from `from` up to, but without, `to`.
  struct Segment {
    uint32_t from;
    uint32_t to;

    friend bool operator==(Segment, Segment) = default;
  };

  Liveness(const Function& function, const Dominance& /*dominance*/, const Constructs& /*constructs*/);

  /// Before the phis.
  uint32_t entry_point(const Block* block) const { return entry_points_[block->index]; }
  /// After the terminator.
  uint32_t exit_point(const Block* block) const { return entry_points_[block->index + 1] - 1; }

  /// In order, and empty for what the function does not define. Even an unused result is live at its own point.
  std::span<const Segment> segments(Value value) const;

  /// The most scalars that are live at one point.
  uint32_t peak_scalars() const { return peak_scalars_; }

  friend bool operator==(const Liveness& a, const Liveness& b) {
    return a.entry_points_ == b.entry_points_ && a.lives_ == b.lives_ && a.segments_ == b.segments_;
  }

 private:
  class Tracer;

  struct Life {
    Value value;
    uint32_t first_segment;
    uint32_t segment_count;

    friend bool operator==(Life, Life) = default;
  };

  void find_peak(const Module& module);

  Arena& arena_;
  Vector<uint32_t> entry_points_;  // by block, and one more for the end
  Vector<Life> lives_;             // by ascending index of the value
  Vector<Segment> segments_;
  uint32_t peak_scalars_ = 0;
};

}  // namespace hone
