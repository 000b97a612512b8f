// The extended instructions of AMD's three sets, in standard ones.
#pragma once

#include <string_view>

#include "ir/function.h"

namespace hone {

inline constexpr std::string_view amd_ballot = "SPV_AMD_shader_ballot";
inline constexpr std::string_view amd_gcn = "SPV_AMD_gcn_shader";
inline constexpr std::string_view amd_trinary = "SPV_AMD_shader_trinary_minmax";

/// Declares a capability for subgroup operations, and the version that has them.
void use_subgroups(Module& module, spv::Capability capability);

/// Builds what an OpExtInst computes, before it. None for an instruction of another set.
Value expand_amd_instruction(Function& function, Value value);

}  // namespace hone
