// The parts of making a stencil, in order. The words give its shape, and their IR says what that means.
#pragma once

#include "specialize/stencil.h"

namespace hone::stencil {

/// The node that defines each id.
using Definitions = std::vector<NodeIndex>;

/// Fills in the nodes, uses, blocks and routines, as far as the grammar tells.
Definitions cut_words(Stencil& stencil);

/// Finds the constructs, and which of their branches can fold without harm to the structure.
void plan_branches(Stencil& stencil, const Definitions& definitions, Module& module);

}  // namespace hone::stencil
