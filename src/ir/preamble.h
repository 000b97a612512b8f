// What a module declares before its types: capabilities, extensions, instruction sets and the memory model.
#pragma once

#include <string_view>

#include "ir/module.h"

namespace hone {

/// Whether it is declared itself, and not merely implied by another.
bool has_capability(const Module& module, spv::Capability capability);
bool has_extension(const Module& module, std::string_view name);

// Each of these does nothing if the module has it already. `Module::features` is left to the caller.
void add_capability(Module& module, spv::Capability capability);
void add_extension(Module& module, std::string_view name);
void import_glsl(Module& module);

/// The OpMemoryModel, whose literals are the addressing model and the memory model.
Value memory_model(const Module& module);

}  // namespace hone
