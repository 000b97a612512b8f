// Lets a function name the resources that it is passed.
#pragma once

#include "passes/descriptors/resource_editor.h"

namespace hone::descriptors {

/// Whether an argument of this type, which comes from `variable`, must be traced to it.
using NeedsOrigin = bool (*)(const Module& module, Value variable, Type argument);

/// Afterwards no call passes such an argument from one of `variables`.
void bind_resource_arguments(ResourceEditor& editor, std::span<const Value> variables, NeedsOrigin needs_origin);

}  // namespace hone::descriptors
