// The Khronos validator: its flags, and its runs before and after optimizing.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "api/flags.h"
#include "cli/files/module_file.h"
#include "cli/optimize/optimize_request.h"

namespace hone::cli {

inline constexpr auto validator_switches = [] {
  using validator::Rules;
  return std::to_array<SwitchFlag<Rules>>({
      {"--before-hlsl-legalization", &Rules::before_hlsl_legalization, "Allow what HLSL legalization would repair."},
      {"--relax-logical-pointer", &Rules::relax_logical_pointer, "Allow pointers to be stored and returned."},
      {"--relax-struct-store", &Rules::relax_struct_store, "Allow stores between structs of the same layout."},
      {"--relax-block-layout", &Rules::relax_block_layout, "Allow relaxed block layout."},
      {"--uniform-buffer-standard-layout", &Rules::uniform_buffer_standard_layout, "Allow std430 uniform buffers."},
      {"--scalar-block-layout", &Rules::scalar_block_layout, "Allow scalar block layout."},
      {"--workgroup-scalar-block-layout", &Rules::workgroup_scalar_block_layout, "Allow it in Workgroup blocks."},
      {"--skip-block-layout", &Rules::skip_block_layout, "Do not check block layout."},
      {"--allow-localsizeid", &Rules::allow_localsizeid, "Allow LocalSizeId in any environment."},
  });
}();

// clang-format off
inline constexpr const char* target_environments[] = {
    "spv1.0", "spv1.1", "spv1.2", "spv1.3", "spv1.4", "spv1.5", "spv1.6",
    "vulkan1.0", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3", "vulkan1.4",
    "opengl4.0", "opengl4.1", "opengl4.2", "opengl4.3", "opengl4.5",
    "opencl1.2", "opencl2.0", "opencl2.1", "opencl2.2",
    "opencl1.2embedded", "opencl2.0embedded", "opencl2.1embedded", "opencl2.2embedded",
};
// clang-format on

/// Each does nothing unless the request asks for it, and throws a `Failure` with the place and cause of a fault.
void validate_input(const OptimizeRequest& request, const ModuleFile& input);
void validate_output(const OptimizeRequest& request, const ModuleFile& input, std::span<const uint32_t> output);

}  // namespace hone::cli
