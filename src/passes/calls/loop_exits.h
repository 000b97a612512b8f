// Prepares loops for new ways out.
#pragma once

#include "analysis/constructs.h"

namespace hone {

/// Sends each value that is made in one of the chosen loops, and used after it, through a phi in that loop's merge.
/// `is_chosen` goes by block index, and includes every loop around a chosen one.
///
/// Returns false if some value can neither go through a phi nor be made again. The function is then still valid.
bool route_values_through_merges(Function& function, const Constructs& constructs, const Vector<bool>& is_chosen);

}  // namespace hone
