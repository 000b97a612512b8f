#include "bench/subject.h"

#include "bench/stopwatch.h"
#include "hone/hone.h"

namespace hone::bench {

void hone_bench_run_1(const SubjectJob* job, SubjectOutcome* outcome) {
  static Context context;  // keeps memory, and nothing about a module
  static Result result;
  result = {};

  Options options;
  options.preset = job->only_count == 0 ? Preset::Performance : Preset::None;
  for (const std::string_view word : std::span(job->only, job->only_count)) {
    if (!word.starts_with('-')) {
      options.transformations.emplace_back(word);
    } else if (const auto refusal = add_flag(options, word)) {
      result.error = *refusal;
    }
  }
  const std::string_view timed_step = job->step;
  std::chrono::nanoseconds time{};
  if (!timed_step.empty()) {
    options.on_step = [&](const Step& step) {
      if (step.name == timed_step) time += step.time;
    };
  }

  const Stopwatch stopwatch;
  if (result.ok()) result = context.optimize({job->words, job->word_count}, options);
  if (timed_step.empty()) time = stopwatch.elapsed();

  const char* warning = result.warnings.empty() ? "" : result.warnings.front().c_str();
  *outcome = {result.words.data(), result.words.size(), result.error.c_str(), warning, time.count()};
}

}  // namespace hone::bench
