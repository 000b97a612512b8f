// The conversions that move a module from one feature of SPIR-V to another.
#pragma once

#include "passes/conversion.h"

namespace hone {

void place_invocation_interlock(Module& module, const Request& request);
void upgrade_memory_model(Module& module, const Request& request);
void clamp_access_chains(Module& module, const Request& request);
void relax_float_operations(Module& module, const Request& request);
void convert_relaxed_to_half(Module& module, const Request& request);
void replace_amd_extensions(Module& module, const Request& request);
void convert_to_untyped_pointers(Module& module, const Request& request);
void replace_invalid_opcodes(Module& module, const Request& request);
void avoid_unreachable_in_loops(Module& module, const Request& request);

/// The same for the merge blocks that the writer would make up. Like the writer, this uses the module up.
void avoid_unreachable_merges_in_loops(Module& module);
inline constexpr std::string_view workaround_1209 = "workaround-1209";

inline constexpr Conversion feature_conversions[] = {
    {"invocation-interlock-placement", Stage::Middle, place_invocation_interlock,
     "Begin and end the fragment interlock once on every path, in the entry point."},
    {"upgrade-memory-model", Stage::Last, upgrade_memory_model,
     "Move from the GLSL450 memory model to the Vulkan one."},
    {"graphics-robust-access", Stage::First, clamp_access_chains, "Clamp each index of an access chain to its bounds."},
    {"relax-float-ops", Stage::Middle, relax_float_operations,
     "Decorate operations on 32-bit floats with RelaxedPrecision."},
    {"convert-relaxed-to-half", Stage::Middle, convert_relaxed_to_half,
     "Do RelaxedPrecision arithmetic in 16-bit floats."},
    {"amd-ext-to-khr", Stage::First, replace_amd_extensions,
     "Replace AMD's ballot, GCN and trinary instructions by standard ones."},
    {"convert-to-untyped", Stage::Last, convert_to_untyped_pointers, "Make the pointers into buffers untyped."},
    {"replace-invalid-opcode", Stage::First, replace_invalid_opcodes,
     "Replace the instructions that the shader's stage does not allow."},
    {workaround_1209, Stage::Last, avoid_unreachable_in_loops,
     "Leave no OpUnreachable in a loop, where some drivers fail on it."},
};

}  // namespace hone
