// One run of an entry point in both modules, and the controls that it takes to judge it.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "check/check.h"
#include "check/run/inputs.h"
#include "check/specialization.h"
#include "check/subject.h"

namespace hone::check {

inline constexpr const char* left_no_output = "the original left no defined output";

struct Trial {
  Verdict verdict = Verdict::NoVerdict;
  std::string detail;      ///< The difference, or why there is no verdict.
  uint64_t steps = 0;      ///< Of the original and its controls.
  bool has_effect = true;  ///< False if no input could make the original do anything.
  std::vector<Id> labels;  ///< That the original can reach.
  std::vector<Id> labels_reached;
};

/// A module before and after, or a stage of a pipeline.
struct ModulePair {
  std::span<const Word> original;
  std::span<const Word> optimized;
};

/// A pair's place in a pipeline.
struct Neighbours {
  std::span<const ModulePair> earlier{};  ///< From the first stage on. Each module has one entry point.
  bool has_later = false;                 ///< The varyings are then judged by what the later stages make of them.
};

/// The two modules, and what their runs share.
class Bench {
 public:
  /// Throws CannotRun.
  Bench(ModulePair modules, const Options& options, Neighbours neighbours);

  [[nodiscard]] const Module& original() const { return original_.module(); }
  [[nodiscard]] const Module& optimized() const { return optimized_.module(); }

  [[nodiscard]] const SpecializationPlan& plan() const { return plan_; }

  [[nodiscard]] bool has_later_stage() const { return has_later_; }

  Trial run(const Entry& original_entry, const Entry& optimized_entry, uint64_t seed, uint64_t step_limit);

 private:
  struct EarlierStage {
    EarlierStage(ModulePair modules, const Options& options, Regions& regions);

    Subject original;
    Subject optimized;
    SpecializationPlan plan;
  };

  /// Runs the earlier stages, and then the module itself, of the side that `settings` name.
  Outcome run_side(Inputs& inputs, uint64_t seed, RunSettings settings);
  /// Returns false if one invocation alone might get further.
  bool run_and_compare(const Launch& launch, uint64_t seed, RunSettings settings, Trial& trial);

  Regions regions_;
  Subject original_;
  Subject optimized_;
  Landmarks landmarks_;
  SpecializationPlan plan_;
  FixedMemory fixed_memory_;
  std::deque<EarlierStage> earlier_;
  bool has_later_;
};

}  // namespace hone::check
