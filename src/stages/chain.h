// Optimizes a chain of stages: each on its own, then boundary by boundary until nothing more can go.
#pragma once

#include "hone/pipeline.h"

namespace hone::stages {

/// Throws one of the errors of support/errors.h, or `std::bad_alloc`. Before it does, it sets `faulty_module` if the
/// error is about one module.
void optimize_chain(std::span<const std::span<const uint32_t>> modules, const PipelineOptions& options,
                    PipelineResult& result);

}  // namespace hone::stages
