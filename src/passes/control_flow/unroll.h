// Unrolling, which unlike most passes keeps an account across the functions of a module.
#pragma once

#include "ir/function.h"
#include "ir/value_map.h"
#include "passes/transformation.h"

namespace hone {

/// How many instructions unrolling may still add. No real shader comes near.
struct UnrollBudget {
  static constexpr uint64_t initial = 500'000;

  uint64_t code = initial;
  uint64_t debug = initial;   // apart, so that debug information decides nothing
  bool refused_hint = false;  // some loop that is marked Unroll stays for lack of room
};

void unroll_loops(Function& function, Transformations permitted, UnrollBudget& budget);

enum class UnrollObstacle : uint8_t {
  None,
  NotPermitted,  // by the flags, or by a DontUnroll hint
  Trips,         // too many, or not known
  Size,
  Structure,  // none can hold the copies, or hand on what they compute
  Budget,
};

/// For each of `loops(function)`, what would keep `unroll_loops` from taking it. Changes no code.
Vector<UnrollObstacle> find_unroll_obstacles(Function& function, Transformations permitted);

/// Unrolls the loops with these header labels whatever their hints, if their trips are bounded. A chosen loop inside
/// another stays.
void unroll_chosen_loops(Function& function, const ValueSet& labels, UnrollBudget& budget);

}  // namespace hone
