// Gives variables types with fewer members, elements and components. The passes that use it choose which.
#pragma once

#include "passes/transformation.h"
#include "passes/variables/narrow_types.h"

namespace hone {

/// Whether each node may get another type, by its leader.
Vector<bool> find_narrowable(const Shapes& shapes, Arena& arena);

/// `plan` has an entry for each node, of which those of the leaders count. `shapes` must have followed extracts.
/// A store to what is dropped goes, and a load of it is undefined.
void narrow_variables(Module& module, const ModuleVariables& variables, Shapes& shapes, std::span<const Narrowing> plan,
                      Transformation transformation);

}  // namespace hone
