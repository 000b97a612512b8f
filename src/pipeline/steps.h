// Runs one step of the pipeline, with all that surrounds it: the checks of a checked build, timing and printing.
#pragma once

#include <chrono>

#include "analysis/verifier.h"
#include "hone/hone.h"

namespace hone {

class Steps {
 public:
  Steps(Module& module, const Options& options) : module_(module), options_(options) {}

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
};

}  // namespace hone
