// One run of an entry point in both modules, and the controls that it takes to judge it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check/check.h"
#include "check/run/inputs.h"
#include "check/specialization.h"
#include "check/subject.h"

namespace hone::check {

struct Trial {
  Verdict verdict = Verdict::NoVerdict;
  std::string detail;      ///< The difference, or why there is no verdict.
  uint64_t steps = 0;      ///< Of the original and its controls.
  bool has_effect = true;  ///< False if no input could make the original do anything.
  std::vector<Id> labels;  ///< That the original can reach.
  std::vector<Id> labels_reached;
};

/// The two modules, and what their runs share.
class Bench {
 public:
  /// Throws CannotRun.
  Bench(std::span<const Word> original, std::span<const Word> optimized, const Options& options);

  [[nodiscard]] const Module& original() const { return original_.module(); }
  [[nodiscard]] const Module& optimized() const { return optimized_.module(); }

  [[nodiscard]] const SpecializationPlan& plan() const { return plan_; }

  Trial run(const Entry& original_entry, const Entry& optimized_entry, uint64_t seed, uint64_t step_limit);

 private:
  /// Returns false if one invocation alone might get further.
  bool run_and_compare(const Launch& launch, uint64_t seed, RunSettings settings, Trial& trial);

  Regions regions_;
  Subject original_;
  Subject optimized_;
  Landmarks landmarks_;
  SpecializationPlan plan_;
  FixedMemory fixed_memory_;
};

}  // namespace hone::check
