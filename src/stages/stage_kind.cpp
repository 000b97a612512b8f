#include "stages/stage_kind.h"

#include <string>

#include "passes/interface/entry_points.h"

namespace hone::stages {
namespace {

bool feeds(StageKind earlier, StageKind later) {
  using enum StageKind;
  switch (earlier) {
    case Vertex: return later == Control || later == Geometry || later == Fragment;
    case Control: return later == Evaluation;
    case Evaluation: return later == Geometry || later == Fragment;
    case Task: return later == Mesh;
    default: return later == Fragment;
  }
}

}  // namespace

StageKind kind_of(const Module& module) {
  const Vector<Value> entry_points = entry_points_of(module);
  if (entry_points.size() != 1) {
    throw InputError("a stage needs one entry point, and this module has " + std::to_string(entry_points.size()));
  }
  using enum spv::ExecutionModel;
  switch (execution_model(module, entry_points.front())) {
    case Vertex: return StageKind::Vertex;
    case TessellationControl: return StageKind::Control;
    case TessellationEvaluation: return StageKind::Evaluation;
    case Geometry: return StageKind::Geometry;
    case TaskEXT:
    case TaskNV: return StageKind::Task;
    case MeshEXT:
    case MeshNV: return StageKind::Mesh;
    case Fragment: return StageKind::Fragment;
    default: throw InputError("the entry point is no stage of a graphics pipeline");
  }
}

std::string_view name_of(StageKind kind) {
  constexpr std::array<std::string_view, 7> names = {
      "vertex", "tessellation control", "tessellation evaluation", "geometry", "task", "mesh", "fragment"};
  return names[static_cast<size_t>(kind)];
}

void require_consecutive(StageKind earlier, StageKind later) {
  const std::string first(name_of(earlier));
  if (earlier == later) throw InputError("there is more than one " + first + " stage");
  if (feeds(earlier, later)) return;
  throw InputError("a " + std::string(name_of(later)) + " stage cannot follow a " + first + " stage");
}

}  // namespace hone::stages
