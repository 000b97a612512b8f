// Draws triangles on lavapipe.
#pragma once

#include <array>
#include <map>

#include "check/lavapipe.h"

namespace hone::check::testing {

using StageModules = std::map<VkShaderStageFlagBits, std::vector<uint32_t>>;
using Picture = std::vector<std::array<float, 4>>;  // row by row

inline constexpr uint32_t picture_size = 32;

/// Draws vertices without attributes or descriptors on a picture of zeros. With tessellation, three make a patch.
Picture draw(const Lavapipe& lavapipe, const StageModules& modules, uint32_t vertex_count);

}  // namespace hone::check::testing
