// Reads one function, from OpFunction to OpFunctionEnd.
#pragma once

#include "binary/location_reader.h"

namespace hone {

/// The decoder is at the OpFunction, and is left at the OpFunctionEnd.
void read_function(Decoder& decoder, LocationReader& locations);

/// Files a type, constant or other global that has just been decoded. Returns the record that stands for it.
Value add_decoded_global(Decoder& decoder, Value global);

}  // namespace hone
