#include "stages/chain.h"

#include <numeric>

#include "pipeline/pipeline.h"
#include "pipeline/plan.h"
#include "stages/linker.h"

namespace hone::stages {
namespace {

// Each visit that edits a stage takes something away, so this only bounds the time.
constexpr unsigned max_boundary_visits = 64;

/// A stage is optimized several times, and each conversion has to run once: those that change what the code means
/// before linking, and those that want the final code after it.
struct Runs {
  explicit Runs(const Options& asked) : first(asked) {
    if (asked.constant_buffer) throw InputError("the stages of a pipeline cannot share one buffer of constants");
    if (first.preset == Preset::None) first.preset = Preset::Performance;
    first.conversions.clear();
    again = last = first;
    for (const std::string& request : asked.conversions) {
      (plan_conversion(request).conversion->stage < Stage::Late ? first : last).conversions.push_back(request);
    }
  }

  Options first;
  Options again{};
  Options last{};
};

void absorb(Result& total, Result run) {
  total.words = std::move(run.words);
  total.live_inputs = std::move(run.live_inputs);
  total.interface_map.insert(total.interface_map.end(), run.interface_map.begin(), run.interface_map.end());
  for (std::string& warning : run.warnings) {
    if (std::ranges::count(total.warnings, warning) == 0) total.warnings.push_back(std::move(warning));
  }
  for (const auto& [name, count] : run.statistics) {
    auto row = std::ranges::lower_bound(total.statistics, name, {}, &Statistic::name);
    if (row == total.statistics.end() || row->name != name) row = total.statistics.insert(row, {name, 0});
    row->count += count;
  }
}

class Chain {
 public:
  Chain(const PipelineOptions& options, PipelineResult& result)
      : options_(options), runs_(options.stage), result_(result) {}

  void run(std::span<const std::span<const uint32_t>> modules) {
    if (modules.size() < 2) throw InputError("a pipeline needs at least two stages");
    put_in_order(modules);
    // Before any input is optimized away.
    for (size_t at = 0; at < boundaries(); ++at) linker(at).require_equal_types();
    optimize_all(runs_.first);
    for (size_t at = 0; at < boundaries(); ++at) {
      if (!linker(at).require_match()) warn_of_unknown_places(at);
      linker(at).count(result_.varyings_before);
    }
    link_all();
    for (size_t at = 0; at < boundaries(); ++at) {
      if (options_.pack_locations) clean(at, linker(at).pack());
      linker(at).count(result_.varyings_after);
    }
    if (!runs_.last.conversions.empty()) optimize_all(runs_.last);
  }

 private:
  size_t boundaries() const { return order_.size() - 1; }
  StageResult& stage(size_t position) { return result_.stages[order_[position]]; }
  Linker linker(size_t boundary) { return {stage(boundary), stage(boundary + 1), runs_.again}; }

  void put_in_order(std::span<const std::span<const uint32_t>> modules) {
    std::vector<StageKind> kinds;
    for (const std::span<const uint32_t> words : modules) {
      result_.faulty_module = kinds.size();
      kinds.push_back(read_kind(words, runs_.first));
      StageResult& added = result_.stages.emplace_back();
      added.words.assign(words.begin(), words.end());
      added.stage = name_of(kinds.back());
    }
    result_.faulty_module.reset();
    order_.resize(kinds.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](size_t module) { return kinds[module]; });
    for (size_t at = 0; at < boundaries(); ++at) require_consecutive(kinds[order_[at]], kinds[order_[at + 1]]);
  }

  void optimize(size_t position, const Options& options) {
    result_.faulty_module = order_[position];
    Result run;
    run_pipeline(arena_, stage(position).words, options, run);
    absorb(stage(position), std::move(run));
    result_.faulty_module.reset();
  }

  void optimize_all(const Options& options) {
    for (size_t position = 0; position < order_.size(); ++position) optimize(position, options);
  }

  void clean(size_t boundary, Linker::Edited edited) {
    if (edited.producer) optimize(boundary, runs_.again);
    if (edited.consumer) optimize(boundary + 1, runs_.again);
  }

  /// What is unread travels up the chain, and constants travel down. So an edit reopens both boundaries of a stage.
  void link_all() {
    std::vector<bool> is_open(boundaries(), true);
    for (unsigned visit = 0; visit < max_boundary_visits; ++visit) {
      const auto latest = std::find(is_open.rbegin(), is_open.rend(), true);
      if (latest == is_open.rend()) return;
      const auto at = static_cast<size_t>(is_open.rend() - latest) - 1;
      const Linker::Edited edited = linker(at).link();
      clean(at, edited);
      is_open[at] = edited.producer || edited.consumer;
      if (edited.producer && at > 0) is_open[at - 1] = true;
      if (edited.consumer && at + 1 < boundaries()) is_open[at + 1] = true;
    }
  }

  void warn_of_unknown_places(size_t boundary) {
    stage(boundary).warnings.push_back("the varyings for the " + std::string(stage(boundary + 1).stage) +
                                       " stage are left as they are, since the locations of some are not known");
  }

  const PipelineOptions& options_;
  Runs runs_;
  PipelineResult& result_;
  std::vector<size_t> order_;  // the modules' numbers, from the first stage to the last
  Arena arena_;
};

}  // namespace

void optimize_chain(std::span<const std::span<const uint32_t>> modules, const PipelineOptions& options,
                    PipelineResult& result) {
  Chain(options, result).run(modules);
}

}  // namespace hone::stages
