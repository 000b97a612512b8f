// Adds random debug information to a module that has none, as a front end would have written it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "generator/random.h"

namespace hone::generator {

enum class DebugFormat : uint8_t {
  Lines,   // OpLine and OpName alone
  Shader,  // NonSemantic.Shader.DebugInfo.100
  OpenCl,  // OpenCL.DebugInfo.100, with OpLine
};

/// Functions get scopes, instructions get lines, most variables and parameters are declared, and some results are the
/// values of variables. Each variable is declared on a line of its own. Most modules also get a DebugPrintf here and
/// there. A valid module stays valid.
std::vector<uint32_t> add_debug_information(std::span<const uint32_t> module, DebugFormat format, Random& random);

}  // namespace hone::generator
