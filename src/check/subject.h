// One of the two modules, with all that is kept from run to run.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "check/load/launch.h"
#include "check/run/machine.h"

namespace hone::check {

/// Its members throw CannotRun, with a message that says which module is meant.
class Subject {
 public:
  Subject(std::string title, std::span<const Word> words, Regions& regions);

  [[nodiscard]] const Module& module() const { return *module_; }

  /// Chooses what `run` runs. Nothing is redone that has not changed.
  const Launch& prepare(const Entry& entry, const Specialization& specialization);
  Outcome run(Inputs& inputs, const RunSettings& settings);
  /// The work that `prepare` has done since this was last asked, in the same unit as a run's.
  uint64_t take_loading_steps() { return std::exchange(loading_steps_, 0); }

 private:
  template <class Work>
  auto naming_the_module(Work work);

  std::string title_;
  Regions& regions_;
  std::unique_ptr<Module> module_;
  Specialization specialization_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<Machine> machine_;
  std::unique_ptr<Launch> launch_;
  uint64_t loading_steps_ = 0;
};

}  // namespace hone::check
