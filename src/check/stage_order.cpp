#include "check/stage_order.h"

#include <algorithm>
#include <map>

namespace hone::check {
namespace {

std::map<ptrdiff_t, std::span<const Word>> by_stage(Modules modules) {
  using enum ExecutionModel;
  constexpr std::array order = {
      Vertex, TessellationControl, TessellationEvaluation, Geometry, TaskNV, TaskEXT, MeshNV, MeshEXT, Fragment};
  std::map<ptrdiff_t, std::span<const Word>> stages;
  for (const std::span<const Word> words : modules) {
    const Module module(words);
    const auto model = module.entries().size() == 1 ? module.entries().front().model : std::nullopt;
    const auto* const found = std::ranges::find(order.data(), order.data() + order.size(), model.value_or(Kernel));
    const ptrdiff_t position = found - order.data();
    if (position == std::ssize(order)) throw CannotRun("each stage needs one entry point, of a graphics pipeline");
    if (!stages.emplace(position, words).second) throw CannotRun("a pipeline has one of its stages twice");
  }
  return stages;
}

}  // namespace

std::vector<ModulePair> pair_stages(Modules original, Modules optimized) {
  const auto before = by_stage(original);
  const auto after = by_stage(optimized);
  std::vector<ModulePair> pairs;
  for (const auto& [position, words] : before) {
    if (after.contains(position)) pairs.push_back({words, after.at(position)});
  }
  if (pairs.size() != before.size() || pairs.size() != after.size()) {
    throw CannotRun("the two pipelines have different stages");
  }
  return pairs;
}

}  // namespace hone::check
