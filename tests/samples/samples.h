// Whole modules, for the tests of hone's front ends.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hone::samples {

using Binary = std::vector<uint32_t>;

/// As SPIR-V 1.0. Throws if the text does not assemble.
Binary assemble(const std::string& text);
std::string disassemble(const Binary& binary);
bool is_valid_for_vulkan(const Binary& binary);

/// examples/forward_lighting.frag, as glslang compiles it.
Binary example_shader();

/// A fragment shader with `declarations` after its types %void, %float and %uint, and `body` in its only block.
/// It has one output, the float %out.
Binary fragment_shader(const std::string& annotations = "", const std::string& declarations = "",
                       const std::string& body = "");

/// A fragment shader that never uses its %unused_descriptor, %unused_input and %unused_spec_constant.
Binary shader_with_unused_interface();

/// A fragment shader with an instruction whose opcode, 65000, no release of SPIR-V defines.
Binary shader_from_the_future();

}  // namespace hone::samples
