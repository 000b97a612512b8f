// Decides how many runs each entry point gets, and sums them up.
#include "check/check.h"

#include <algorithm>
#include <map>
#include <new>

#include "check/describe.h"
#include "check/stage_order.h"
#include "check/trial.h"

namespace hone::check {
namespace {

// An entry point that has yet to be compared may go this far over its share of the steps.
constexpr uint64_t overdraft = 4;
constexpr uint64_t least_step_limit = 200'000;

std::string counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string describe_agreement(const Report& report) {
  return "no difference in " + counted(report.runs, "run") + ", which reached " +
         std::to_string(report.blocks_reached) + " of " + counted(report.blocks, "block") + " (" +
         std::to_string(uint64_t{100} * report.blocks_reached / std::max(report.blocks, 1U)) + "%)";
}

class Checker {
 public:
  Checker(ModulePair modules, const Options& options, Neighbours neighbours = {})
      : options_(options), bench_(modules, options, neighbours), coverage_(bench_.original().size()) {}

  /// Whether `check` has met something with an effect that it could not compare.
  [[nodiscard]] bool left_something_open() const { return open_entries_ != 0; }

  Report check() {
    const std::span<const Entry> entries = bench_.original().entries();
    std::map<std::pair<std::optional<ExecutionModel>, std::string_view>, const Entry*> counterparts;
    for (const Entry& entry : bench_.optimized().entries()) counterparts[{entry.model, entry.name}] = &entry;

    for (const Entry& entry : entries) {
      const auto counterpart = counterparts.find({entry.model, entry.name});
      if (counterpart == counterparts.end()) {
        differ(entry, "it is missing from the optimized module");
      } else if (steps_ / overdraft / overdraft < std::max(options_.total_steps, options_.steps_per_run)) {
        check_entry(entry, *counterpart->second, options_.total_steps / entries.size());
      } else {
        leave_open(entry, "the limit on steps was reached before its turn");
      }
      if (report_.verdict == Verdict::Differs) return std::move(report_);
    }
    summarize(entries.size());
    return std::move(report_);
  }

 private:
  enum class Coverage : uint8_t { Unreachable, Reachable, Reached };

  void check_entry(const Entry& entry, const Entry& counterpart, uint64_t budget) {
    const uint64_t start = steps_;
    unsigned compared = 0;
    unsigned last_progress = 0;
    std::string obstacle = "no run was allowed";
    uint64_t longest = 0;
    uint64_t seed = options_.seed;
    for (unsigned run = 0; run < options_.max_runs; ++run) {
      const uint64_t spent = steps_ - start;
      if (run > 0 && (compared == 0 ? spent / overdraft >= budget && run >= overdraft : spent >= budget)) break;
      if (compared >= options_.min_runs && run >= last_progress + options_.min_runs) break;

      // Inputs that work are hard enough to find at the defaults, so most of the search for a first one stays there.
      if (compared == 0 && run % 8 != 0) seed = bench_.plan().next_plain_seed(seed);
      const Trial trial = bench_.run(entry, counterpart, seed++, step_limit(budget, longest));
      steps_ += trial.steps;
      if (trial.verdict == Verdict::Differs) return differ(entry, trial.detail);
      if (note_coverage(trial) && run > 0) last_progress = run;
      if (trial.verdict == Verdict::Same) {
        ++compared;
        longest = std::max(longest, trial.steps);
      }
      if (run == 0) obstacle = trial.detail;
      // The optimized module has been seen to do nothing either.
      if (!trial.has_effect && compared == 0 && run + 1 >= options_.min_runs / 4) return;
    }
    report_.runs += compared;
    const bool has_only_varyings = bench_.has_later_stage() && obstacle == left_no_output;
    if (compared == 0 && !has_only_varyings) leave_open(entry, obstacle);
  }

  /// Some inputs make a loop endless. Once a run has been compared, those may not take all the time from the others.
  [[nodiscard]] uint64_t step_limit(uint64_t budget, uint64_t longest_compared) const {
    const uint64_t wanted = longest_compared == 0 ? budget : std::max(budget / 32, 4 * longest_compared);
    return std::min(options_.steps_per_run, std::max(wanted, least_step_limit));
  }

  /// Returns whether the trial reached a new block.
  bool note_coverage(const Trial& trial) {
    for (const Id label : trial.labels) {
      if (coverage_[label] != Coverage::Unreachable) continue;
      coverage_[label] = Coverage::Reachable;
      ++report_.blocks;
    }
    const unsigned before = report_.blocks_reached;
    for (const Id label : trial.labels_reached) {
      if (trial.verdict != Verdict::Same || coverage_[label] != Coverage::Reachable) continue;
      coverage_[label] = Coverage::Reached;
      ++report_.blocks_reached;
    }
    return report_.blocks_reached != before;
  }

  void differ(const Entry& entry, const std::string& how) {
    report_.verdict = Verdict::Differs;
    report_.message = describe_entry(entry) + " differs: " + how;
  }

  void leave_open(const Entry& entry, const std::string& why) {
    if (open_entries_++ == 0) first_obstacle_ = describe_entry(entry) + ": " + why;
  }

  void summarize(size_t entries) {
    if (report_.runs == 0) {
      const char* nothing_to_do =
          entries == 0 ? "no verdict: the original has no observable effect, as it has no entry point or export"
                       : "no verdict: the original has no observable effect";
      report_.message = open_entries_ == 0 ? nothing_to_do : "no verdict on " + first_obstacle_;
      return;
    }
    report_.verdict = Verdict::Same;
    report_.message = describe_agreement(report_);
    if (open_entries_ != 0) {
      report_.message += "; no verdict on " + std::to_string(open_entries_) + " of the " + std::to_string(entries) +
                         " entry points and exports, such as " + first_obstacle_;
    }
  }

  const Options& options_;
  Bench bench_;
  std::vector<Coverage> coverage_;  // by label
  Report report_;
  uint64_t steps_ = 0;
  size_t open_entries_ = 0;
  std::string first_obstacle_;
};

/// The last stage is the witness of all that the others hand on, so without a verdict on it the whole has none.
Report compare_stages(std::span<const ModulePair> stages, const Options& options) {
  Report total;
  std::string obstacle;
  for (size_t i = 0; i < stages.size(); ++i) {
    Checker checker(stages[i], options, {.earlier = stages.first(i), .has_later = i + 1 < stages.size()});
    Report report = checker.check();
    if (report.verdict == Verdict::Differs) return report;
    if (i + 1 == stages.size() && checker.left_something_open()) return report;
    if (checker.left_something_open() && obstacle.empty()) obstacle = report.message;
    total.runs += report.runs;
    total.blocks += report.blocks;
    total.blocks_reached += report.blocks_reached;
  }
  if (total.runs == 0) {
    return {.message = obstacle.empty() ? "no verdict: the original has no observable effect" : obstacle};
  }
  total.verdict = Verdict::Same;
  total.message = describe_agreement(total) + (obstacle.empty() ? "" : "; " + obstacle);
  return total;
}

template <class Compare>
Report compare_or_explain(Compare compare) {
  Report report;
  try {
    report = compare();
  } catch (const CannotRun& error) {
    report = {.message = std::string("no verdict: ") + error.what()};
  } catch (const std::bad_alloc&) {
    report = {.message = "no verdict: out of memory"};
  }
  // Names come from the modules, and must not break the line or steer a terminal.
  std::ranges::replace_if(report.message, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return report;
}

}  // namespace

Report compare(std::span<const uint32_t> original, std::span<const uint32_t> optimized, const Options& options) {
  return compare_or_explain([&] { return Checker({original, optimized}, options).check(); });
}

Report compare_pipelines(Modules original, Modules optimized, const Options& options) {
  return compare_or_explain([&] { return compare_stages(pair_stages(original, optimized), options); });
}

}  // namespace hone::check
