// Unrolling, which unlike most passes keeps an account across the functions of a module.
#pragma once

#include "ir/function.h"

namespace hone {

/// How many instructions unrolling may still add. No real shader comes near.
struct UnrollBudget {
  static constexpr uint64_t initial = 500'000;

  uint64_t code = initial;
  uint64_t debug = initial;   // apart, so that debug information decides nothing
  bool refused_hint = false;  // some loop that is marked Unroll stays for lack of room
};

void unroll_loops(Function& function, bool without_hint, UnrollBudget& budget);

}  // namespace hone
