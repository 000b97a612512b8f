// Keeps the values of a block from being named beyond its edges, so that a new edge can go around it.
#pragma once

#include "analysis/dominance.h"

namespace hone {

/// Afterward a value of a chosen block is used only there, and by phis for the edges that leave it. All such values
/// must be of types that a phi can carry. `is_chosen` goes by the index of a block. Returns the phis that it made.
Vector<Value> route_values_through_edges(Function& function, const Dominance& dominance, const Vector<bool>& is_chosen);

}  // namespace hone
