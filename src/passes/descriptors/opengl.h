// What else OpenGL allows and Vulkan does not, once the resources are flat.
#pragma once

#include "hone/hone.h"
#include "passes/passes.h"

namespace hone::descriptors {

/// Moves uniforms that lie outside any block into one read-only storage buffer. `entries` has one for each, and comes
/// back counting bytes of that buffer.
void move_to_buffer(Module& module, std::span<const Value> variables, std::span<InterfaceEntry> entries,
                    DescriptorSlot slot, Preserve preserve);

/// Renames the origin and the vertex's number. Refuses what Vulkan has no counterpart for.
void adopt_vulkan_conventions(Module& module);

}  // namespace hone::descriptors
