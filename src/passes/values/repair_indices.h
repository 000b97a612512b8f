#pragma once

#include "grammar/grammar.h"

namespace hone {

/// Where the indices into members start, among the id operands. Zero for what is not an access chain.
size_t first_index_position(Op op);

}  // namespace hone
