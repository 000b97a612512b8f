// Optimizes the stages of one graphics pipeline together.
//
//   const std::span<const uint32_t> modules[] = {vertex, fragment};
//   hone::PipelineResult result = hone::optimize_pipeline(modules);
//   if (!result.ok()) report(result.error);
//
// Later releases may add members at the end of these structs, so set and read them by name.
#pragma once

#include "hone/hone.h"

namespace hone {

struct PipelineOptions {
  /// For each stage. `Preset::None` counts as `Preset::Performance`, and there can be no `constant_buffer`.
  Options stage{};
  /// Move the varyings that are left into as few locations as they fit. Each stage's `interface_map` has the moves.
  bool pack_locations = false;
};

/// What the stages hand on to each other, without built-ins.
struct VaryingCount {
  uint32_t variables = 0;
  uint32_t components = 0;  ///< A 64-bit scalar takes two.
  uint32_t locations = 0;
};

struct StageResult : Result {
  /// "vertex", "tessellation control", "tessellation evaluation", "geometry", "task", "mesh" or "fragment".
  /// Empty if the pipeline comes back unchanged, with a warning, since hone cannot represent one of its modules.
  std::string_view stage{};
};

struct PipelineResult {
  std::vector<StageResult> stages{};      ///< In the order of the modules given; empty after an error.
  std::string error{};                    ///< One line that names the cause; empty after success.
  std::optional<size_t> faulty_module{};  ///< The one that the error is about, unless it is about several.
  VaryingCount varyings_before{};         ///< With each stage optimized on its own.
  VaryingCount varyings_after{};

  [[nodiscard]] bool ok() const { return error.empty(); }
};

/// Takes consecutive stages in any order, each a module with one entry point. The results fit only each other.
/// Bad input and lack of memory are reported in the result. Any number of threads may call this at once.
[[nodiscard]] HONE_API PipelineResult optimize_pipeline(std::span<const std::span<const uint32_t>> modules,
                                                        const PipelineOptions& options = {});

}  // namespace hone
