#include "check/subject.h"

#include <utility>

namespace hone::check {
namespace {

constexpr uint64_t steps_per_statement = 8;

}  // namespace

template <class Work>
auto Subject::naming_the_module(Work work) {
  try {
    return work();
  } catch (const CannotRun& error) {
    launch_.reset();
    machine_.reset();
    throw CannotRun(title_ + " cannot be run: " + error.what());
  }
}

Subject::Subject(std::string title, std::span<const Word> words, Regions& regions)
    : title_(std::move(title)), regions_(regions) {
  module_ = naming_the_module([&] { return std::make_unique<Module>(words); });
}

const Launch& Subject::prepare(const Entry& entry, const Specialization& specialization) {
  naming_the_module([&] {
    if (!program_ || specialization != specialization_) {
      launch_.reset();
      machine_.reset();
      loading_steps_ += steps_per_statement * module_->size();
      program_ = std::make_unique<Program>(*module_, specialization, regions_);
      specialization_ = specialization;
    }
    if (!machine_) machine_ = std::make_unique<Machine>(*program_);
    if (launch_ && &launch_->entry == &entry) return;
    loading_steps_ += module_->first_function() / 16;
    launch_ = std::make_unique<Launch>(*program_, entry);
  });
  return *launch_;
}

Outcome Subject::run(Inputs& inputs, const RunSettings& settings) {
  return naming_the_module([&] { return machine_->run(*launch_, inputs, settings); });
}

}  // namespace hone::check
