// Decides which branches to thread, and how. thread_branches.cpp shows the forms and carries them out.
#pragma once

#include <array>

#include "passes/control_flow/branches.h"

namespace hone {

struct ThreadPlan {
  enum Form : uint8_t { Fold, Choose, Leave, Join, Sink };

  Block* block = nullptr;  // whose branch it is
  Form form = Fold;
  bool way = false;  // that all take in Fold, and that is gone around in Leave and Sink
  Transformation transformation = Transformation::ThreadBranches;
  /// For false and for true: a bit for each predecessor that is known to go that way.
  std::array<uint64_t, 2> takers{};
  /// For false and for true: the block that the way leads through, if that does nothing.
  std::array<Block*, 2> passages{};

  bool takes(uint32_t position, bool which) const { return (takers[which ? 1 : 0] >> position & 1) != 0; }
  Block* passage(bool which) const { return passages[which ? 1 : 0]; }
  /// The edge by which a way comes to the first block that does anything.
  Edge arrival(bool which) const {
    return passage(which) ? passage(which)->successors[0] : block->successors[which ? 0 : 1];
  }
};

struct ThreadPlans {
  /// In block order. None disturbs what a later one relies on.
  Vector<ThreadPlan> plans;
  /// By index: the blocks that edges will go around. Empty if there is none.
  Vector<bool> is_bypassed;
};

ThreadPlans plan_threading(Function& function, Transformations permitted, Threading extent);

}  // namespace hone
