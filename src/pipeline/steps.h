// Runs one step of the pipeline, with all that surrounds it: the checks of a checked build, timing and printing.
#pragma once

#include <chrono>

#include "analysis/verifier.h"
#include "hone/hone.h"
#include "passes/transformation.h"

namespace hone {

class Steps {
 public:
  Steps(Module& module, const Options& options, Transformations permitted)
      : module_(module), options_(options), permitted_(permitted) {}

  Transformations permitted() const { return permitted_; }
  bool permits(Transformation transformation) const { return permitted_.has(transformation); }

  /// Calls `pass(unit, arguments...)` if any of the transformations is permitted.
  template <class Pass, class Unit, class... Arguments>
  void run_if(Transformations any_of, std::string_view name, Pass pass, Unit& unit, Arguments&&... arguments) {
    if (permitted_.has_any(any_of)) run(name, unit, [&] { pass(unit, arguments...); });
  }

  /// `Unit` is the function or the module that `pass` may change.
  template <class Unit, class Pass>
  void run(std::string_view name, Unit& unit, Pass pass) {
    if (!checked_build && !options_.on_step) return pass();
    const Fingerprint before = checked_build || options_.print_steps ? fingerprint(unit) : Fingerprint{};
    const auto start = std::chrono::steady_clock::now();
    pass();
    finish(name, unit, before, std::chrono::steady_clock::now() - start);
  }

  /// For the last step, after which there is no IR to check.
  template <class Pass>
  void run_last(std::string_view name, Pass pass) {
    if (!options_.on_step) return pass();
    const auto start = std::chrono::steady_clock::now();
    pass();
    report(name, std::chrono::steady_clock::now() - start, {});
  }

 private:
  using Duration = std::chrono::steady_clock::duration;

  void finish(std::string_view name, Function& function, const Fingerprint& before, Duration time);
  void finish(std::string_view name, Module& module, const Fingerprint& before, Duration time);
  void report(std::string_view name, Duration time, std::string_view text) const;

  Module& module_;
  const Options& options_;
  Transformations permitted_;
};

}  // namespace hone
