// What --interface-map writes.
#pragma once

#include <span>
#include <string>

#include "hone/hone.h"

namespace hone::cli {

/// The map as JSON, in the format that docs/lowerings.md describes.
std::string interface_map_file(std::span<const InterfaceEntry> map);

}  // namespace hone::cli
