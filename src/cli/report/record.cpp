#include "cli/report/record.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "analysis/cache.h"
#include "analysis/liveness.h"
#include "api/flags.h"
#include "binary/reader.h"
#include "cli/files/text.h"
#include "cli/report/remarks.h"
#include "cli/report/removed_variables.h"
#include "pipeline/plan.h"

namespace hone::cli {
namespace {

/// A module's IR, to look at. It is empty if hone cannot represent the module, which a run has then warned of.
class ReadModule {
 public:
  ReadModule(std::span<const Word> words, const Options& options) {
    for (size_t expected_size = expected_instructions(words);;) {
      arena_.reset();
      module_.emplace(arena_, expected_size);
      try {
        read_module(words, *module_, options.max_id_bound);
        module_->float_modes = find_float_modes(*module_, options.strict_float);
        return;
      } catch (const PoolIsFull&) {
        expected_size = module_->capacity();
        module_.reset();
      } catch (const Unsupported&) {
        module_.emplace(arena_, 0);
        return;
      }
    }
  }

  Module& operator*() { return *module_; }

 private:
  Arena arena_;
  std::optional<Module> module_;
};

Measures measure(std::span<const Word> words, Module& module) {
  Measures measures{.bytes = words.size_bytes(), .instructions = count_by_class(words)};
  for (Function* function : module.functions()) {
    if (!function->has_body()) continue;
    measures.peak_live = std::max<uint64_t>(measures.peak_live, liveness(*function).peak_scalars());
    drop_analyses(*function);
  }
  return measures;
}

/// These decide nothing about loops, arrays or the interface, but take away the names, lines, ids or phis that tell
/// what was decided.
bool covers_tracks(std::string_view name) {
  constexpr std::string_view names[] = {"strip-debug", "strip-nonsemantic", "compact-ids", "canonicalize-ids",
                                        "out-of-ssa",  "out-of-ssa=all",    "lower-phis",  "demote-loop-phis"};
  return std::ranges::count(names, name) != 0;
}

/// The output of the same run without those, unless that is the run's own.
std::optional<std::vector<Word>> output_with_tracks(Context& context, std::span<const Word> words,
                                                    const Options& options, const Result& result) {
  if (std::ranges::none_of(result.statistics, covers_tracks, &Statistic::name) &&
      std::ranges::none_of(options.conversions, covers_tracks)) {
    return std::nullopt;
  }
  Options others = with_preset_spelled_out(options);
  others.on_step = {};
  std::erase_if(others.transformations, covers_tracks);
  std::erase_if(others.conversions, covers_tracks);
  Result again = context.optimize(words, others);
  return again.ok() ? std::optional(std::move(again.words)) : std::nullopt;
}

/// In the order of the source, with equal ones joined.
std::vector<Remark> find_remarks(Module& output, Transformations permitted) {
  std::vector<Remark> all;
  add_loop_remarks(output, permitted, all);
  add_array_remarks(output, permitted, all);
  const auto key = [](const Remark& each) {
    return std::tie(each.file, each.line, each.function, each.kind, each.variable, each.message);
  };
  std::ranges::sort(all, {}, key);
  std::vector<Remark> distinct;
  for (Remark& remark : all) {
    if (!distinct.empty() && key(distinct.back()) == key(remark)) {
      ++distinct.back().copies;
    } else {
      distinct.push_back(std::move(remark));
    }
  }
  return distinct;
}

void describe_run(Context& context, std::span<const Word> words, const Options& options, RecordedRun& run) {
  const Result& result = run.result;
  ModuleRecord& record = run.record;
  record.statistics = result.statistics;
  record.warnings = result.warnings;
  ReadModule input(words, options);
  record.before = measure(words, *input);
  ReadModule output(result.words, options);
  record.after = measure(result.words, *output);

  std::optional<ReadModule> second_output;
  if (const auto other = output_with_tracks(context, words, options, result)) second_output.emplace(*other, options);
  Module& telling = second_output ? **second_output : *output;
  record.removed = find_removed_variables(*input, telling, result.interface_map);
  record.remarks = find_remarks(telling, Plan(options).permitted);
}

}  // namespace

RecordedRun optimize_and_record(Context& context, std::string name, std::span<const uint32_t> words,
                                const Options& options) {
  Options counting = options;
  counting.collect_statistics = true;
  const auto start = std::chrono::steady_clock::now();
  RecordedRun run{context.optimize(words, counting), {std::move(name)}};
  run.record.time = std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
  if (!run.result.ok()) {
    run.record.error = run.result.error;
    return run;
  }
  // The output is good whether or not it can be looked into.
  const auto note_gap = [&](std::string_view cause) {
    run.record.warnings.push_back(std::string("the report on this module is incomplete: ").append(cause));
    run.result.warnings.push_back(run.record.warnings.back());
  };
  try {
    describe_run(context, words, options, run);
  } catch (const std::runtime_error& error) {
    note_gap(error.what());
  } catch (const PoolIsFull&) {
    note_gap("it is too large");
  }
  if (!options.collect_statistics) run.result.statistics.clear();
  return run;
}

std::string lone_module_name(const std::string& path) {
  const std::string whole = input_name(path);
  return whole.substr(whole.find_last_of(std::filesystem::path::preferred_separator == '/' ? "/" : "/\\:") + 1);
}

}  // namespace hone::cli
