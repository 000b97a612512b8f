// Reads names and decorations, and hangs each on the object that it is about.
#pragma once

#include "binary/decoder.h"

namespace hone {

bool is_annotation(Op op);

/// Takes the instruction at hand, for which `is_annotation` holds.
void read_annotation(Decoder& decoder);

/// An object can get one decoration several times through groups, which it may not have directly.
void drop_repeated_decorations(Module& module);

}  // namespace hone
