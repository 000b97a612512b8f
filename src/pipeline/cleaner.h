// The passes that every other relies on: they promote locals, simplify, and remove what has become dead.
#pragma once

#include "passes/passes.h"
#include "pipeline/steps.h"

namespace hone {

class Cleaner {
 public:
  Cleaner(Function& function, Steps& steps) : function_(function), steps_(steps), clean_at_(function.epoch()) {}

  /// For new code or new variables.
  void promote_and_clean();

  /// Cleans up after whatever has changed since this was made or last used. Returns whether that has freed a local or
  /// removed much, and so gives the other passes more to do.
  bool clean(Transformations withheld = {});

 private:
  bool promote();

  Function& function_;
  Steps& steps_;
  uint64_t clean_at_;
  uint64_t split_budget_ = base_split_budget + split_budget_per_instruction * function_.size();

  // Splitting can double a nested type's copies at each level.
  static constexpr uint64_t base_split_budget = 4096;
  static constexpr uint64_t split_budget_per_instruction = 16;
};

}  // namespace hone
