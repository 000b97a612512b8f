// Compares the outcomes of one run, and lets controls excuse what they can.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "check/run/outcome.h"

namespace hone::check {

struct Mismatch {
  Observation expected;
  std::optional<Cell> actual;  ///< Nothing if the optimized module has no such output.
};

class Comparison {
 public:
  /// `modes` are the original's. They say whether the sign of a zero counts.
  Comparison(Outcome& original, Outcome& optimized, const FloatModes& modes);

  /// Whether anything is left that no control has excused.
  [[nodiscard]] bool differs() const { return !faults_.empty() || !mismatches_.empty(); }
  /// Drops what is no further from the original than `reach` times as far as the control is.
  void excuse(Outcome& control, double reach);
  /// The same, for a control that may have gone astray: it only excuses floats, and only if it has barely moved them.
  void excuse_slight_errors(Outcome& control, double reach);

  /// The undefined behaviour that only the optimized module has.
  [[nodiscard]] const std::vector<Loss>& faults() const { return faults_; }
  [[nodiscard]] const std::vector<Mismatch>& mismatches() const { return mismatches_; }
  /// How many values the original defines and the optimized module gets right.
  [[nodiscard]] size_t agreements() const { return agreements_; }

 private:
  void compare(const Observation& expected, std::optional<Cell> actual);
  [[nodiscard]] bool are_equal(Cell a, Cell b, Scalar scalar) const;
  bool is_excused(const Mismatch& mismatch, Outcome& control, double reach);

  const FloatModes& modes_;
  std::vector<Loss> faults_;
  std::vector<Mismatch> mismatches_;
  size_t agreements_ = 0;
};

}  // namespace hone::check
