// Carries out the links, one side at a time. It leaves dead code, for the passes to remove.
#pragma once

#include "stages/link_plan.h"

namespace hone::stages {

/// What the interface map credits with splitting and narrowing.
inline constexpr const char* link_conversion = "link-stages";

/// Each adds the lanes that it moves to the interface map of `result`.
void edit_outputs(const Side& outputs, std::span<const Link> links, Result& result);
void edit_inputs(const Side& inputs, std::span<const Link> links, Result& result);

}  // namespace hone::stages
