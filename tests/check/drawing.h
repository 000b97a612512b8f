// Draws triangles on lavapipe.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "check/lavapipe.h"

namespace hone::check::testing {

using StageModules = std::map<VkShaderStageFlagBits, std::vector<uint32_t>>;
using Picture = std::vector<std::array<float, 4>>;  // row by row

inline constexpr uint32_t picture_size = 32;

/// Attributes and descriptors, for shaders that have any.
struct DrawInputs {
  std::vector<VkVertexInputBindingDescription> vertex_buffers{};
  std::vector<VkVertexInputAttributeDescription> attributes{};
  VkPipelineLayout layout = VK_NULL_HANDLE;
  std::function<void(VkCommandBuffer)> bind{};
};

/// Draws vertices on a picture of zeros. With tessellation, three make a patch.
Picture draw(const Lavapipe& lavapipe, const StageModules& modules, uint32_t vertex_count,
             const DrawInputs& inputs = {});

}  // namespace hone::check::testing
