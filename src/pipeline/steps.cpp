#include "pipeline/steps.h"

#include <string>

#include "ir/printer.h"

namespace hone {
namespace {

template <class Checks>
void check_after(std::string_view step, Checks checks) {
  if (!checked_build) return;
  try {
    checks();
  } catch (const InternalError& error) {
    throw InternalError("after " + std::string(step) + ", " + error.what());
  }
}

}  // namespace

void Steps::finish(std::string_view name, Function& function, const Fingerprint& before, Duration time) {
  check_after(name, [&] {
    verify_function(function);
    verify_changes_were_recorded(before, fingerprint(function));
  });
  report(name, time, options_.print_steps && function.epoch() != before.epoch ? print_function(function) : "");
}

void Steps::finish(std::string_view name, Module& module, const Fingerprint& before, Duration time) {
  check_after(name, [&] {
    verify_module(module);
    verify_changes_were_recorded(before, fingerprint(module));
  });
  report(name, time, options_.print_steps && fingerprint(module).epoch != before.epoch ? print_module(module) : "");
}

void Steps::report(std::string_view name, Duration time, std::string_view text) const {
  if (!options_.on_step) return;
  options_.on_step(
      {name, std::chrono::duration_cast<std::chrono::nanoseconds>(time), module_.instruction_count(), text});
}

}  // namespace hone
