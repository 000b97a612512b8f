// Random SPIR-V programs for testing an optimizer. docs/testing.md describes them.
#pragma once

#include <cstdint>
#include <vector>

namespace hone::generator {

/// A module that is valid for Vulkan and that, on any input, ends without a race, an undefined result or undefined
/// behaviour. A seed gives the same words on every host.
std::vector<uint32_t> generate(uint64_t seed);

/// A fragment shader that is as well behaved, but that Vulkan takes only after legalization: it passes resources
/// through locals, statics, structs, arrays, calls and loops, as either glslang or DXC writes that.
std::vector<uint32_t> generate_unlegalized(uint64_t seed);

}  // namespace hone::generator
