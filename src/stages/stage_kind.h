// The stages of a graphics pipeline, and which of them can follow which.
#pragma once

#include <string_view>

#include "ir/module.h"

namespace hone::stages {

/// In the order in which they run.
enum class StageKind : uint8_t { Vertex, Control, Evaluation, Geometry, Task, Mesh, Fragment };

/// Throws an `InputError` unless the module has one entry point, and that is a graphics stage.
StageKind kind_of(const Module& module);

std::string_view name_of(StageKind kind);

/// Throws an `InputError` unless `later` takes its inputs straight from `earlier`.
void require_consecutive(StageKind earlier, StageKind later);

}  // namespace hone::stages
