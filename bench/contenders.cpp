#include "bench/contenders.h"

#ifdef HONE_BENCH_SPIRV_OPT
#include <spirv-tools/optimizer.hpp>
#endif

#include "bench/stopwatch.h"
#include "bench/subject.h"
#include "cli/common/messages.h"
#include "os/plugins.h"

namespace hone::bench {
namespace {

auto optimize_with(RunSubject* run, const HoneTask& task) {
  return [run, task](std::span<const uint32_t> words) {
    std::vector<const char*> only;
    for (const std::string& name : task.only) only.push_back(name.c_str());
    for (const std::string& flag : task.flags) only.push_back(flag.c_str());
    const SubjectJob job{words.data(), words.size(), only.data(), only.size(), task.step.c_str()};
    SubjectOutcome outcome{};
    run(&job, &outcome);
    const std::chrono::nanoseconds time(outcome.nanoseconds);
    return Attempt{time, {outcome.words, outcome.word_count}, outcome.error, outcome.warning};
  };
}

}  // namespace

Contender this_hone(const HoneTask& task) { return {"hone", optimize_with(hone_bench_run_1, task)}; }

Contender loaded_hone(const std::string& path, const HoneTask& task) {
  std::string error;
  void* const address = os::load_symbol(path, subject_entry_point, error);
  if (address == nullptr) throw cli::Failure(error);
  return {path, optimize_with(reinterpret_cast<RunSubject*>(address), task)};
}

#ifdef HONE_BENCH_SPIRV_OPT

Contender spirv_opt(const std::vector<std::string>& flags) {
  auto optimize = [flags, output = std::vector<uint32_t>()](std::span<const uint32_t> words) mutable {
    Attempt attempt;
    output = std::vector<uint32_t>();
    const Stopwatch stopwatch;
    // A run uses up its passes, so every caller has to register them again.
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    std::string last_message = "failed";
    optimizer.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { last_message = message; });
    if (flags.empty()) optimizer.RegisterPerformancePasses();
    if (!optimizer.RegisterPassesFromFlags(flags)) throw cli::Failure("spirv-opt: " + last_message);
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    if (!optimizer.Run(words.data(), words.size(), &output, options)) attempt.error = last_message;
    attempt.time = stopwatch.elapsed();
    attempt.words = output;
    return attempt;
  };
  return {std::string("spirv-opt ") + spvSoftwareVersionString(), optimize};
}

#else

Contender spirv_opt(const std::vector<std::string>& /*flags*/) {
  throw cli::Failure("this build found no SPIRV-Tools to compare with; try --alone");
}

#endif

}  // namespace hone::bench
