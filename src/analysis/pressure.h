// How full the registers are in each loop, at the price of one walk.
#pragma once

#include "analysis/constructs.h"

namespace hone {

/// By the index of each loop header: the most scalars that are live into one of its blocks. An upper bound, since a
/// value counts in all blocks from its definition to its last use. `Liveness` is exact, but grows with blocks times
/// values.
Vector<uint32_t> estimate_loop_pressure(const Function& function, const Constructs& constructs);

}  // namespace hone
