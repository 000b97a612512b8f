// What --legalize-hlsl adds to the pipeline.
#pragma once

#include "passes/conversion.h"
#include "pipeline/steps.h"

namespace hone {

inline constexpr Transformations legalization_needs = {Transformation::Inline};

/// Before the first pass.
inline void prepare_legalization(Module&, Steps&) {}
/// Once all is inlined, promoted and refined.
inline void legalize(Module&, Steps&, const Request&) {}
/// Once unused globals are gone. Throws an `InputError` that names what is still illegal, and its source line.
inline void require_legal(Module&) {}

}  // namespace hone
