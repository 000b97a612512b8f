#include "bench/report.h"

#include <algorithm>
#include <cstdio>
#include <functional>

#include "bench/statistics.h"

namespace hone::bench {
namespace {

Record sum_of(std::span<const Record> modules) {
  Record sum = modules.front();
  for (const Record& module : modules.subspan(1)) {
    sum.input += module.input;
    for (size_t who = 0; who < sum.scores.size(); ++who) {
      Score& score = sum.scores[who];
      std::ranges::transform(score.rounds, module.scores[who].rounds, score.rounds.begin(), std::plus());
      score.best += module.scores[who].best;
      score.output += module.scores[who].output;
    }
  }
  return sum;
}

double per_instruction(const Record& record, size_t who) {
  return record.scores[who].best / static_cast<double>(std::max<size_t>(record.input.instructions, 1));
}

double ratio(size_t ours, size_t theirs) {
  return ours == theirs ? 1 : static_cast<double>(ours) / static_cast<double>(theirs);
}

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

void print_alone_heading() {
  std::printf(" %9s %8s %9s %9s  %s\n", "ms", "ns/inst", "code", "bytes", "slowest module (ns/inst)");
}

void print_alone_cells(const Record& sum, std::span<const Record> modules) {
  const Score& hone = sum.scores[0];
  std::printf(" %9.3f %8.1f %9zu %9zu", hone.best / 1e6, per_instruction(sum, 0), hone.output.code, hone.output.bytes);
  if (modules.size() == 1) return;
  const Record& slowest = *std::ranges::max_element(modules, {}, [](const Record& r) { return per_instruction(r, 0); });
  std::printf("  %.1f %s", per_instruction(slowest, 0), file_name(slowest.name).c_str());
}

double speedup(const Record& record) { return record.scores[1].best / record.scores[0].best; }

void print_versus_heading() {
  std::printf(" %8s | %12s %9s | %9s %9s %6s | %10s %9s %6s | %s\n", "speedup", "ns/inst hone", "spirv-opt",
              "code hone", "spirv-opt", "ratio", "bytes hone", "spirv-opt", "ratio", "least speedup");
}

void print_versus_cells(const Record& sum, std::span<const Record> modules) {
  const ModuleSize& ours = sum.scores[0].output;
  const ModuleSize& theirs = sum.scores[1].output;
  std::printf(" %7.1fx | %12.1f %9.0f", speedup(sum), per_instruction(sum, 0), per_instruction(sum, 1));
  std::printf(" | %9zu %9zu %6.3f", ours.code, theirs.code, ratio(ours.code, theirs.code));
  std::printf(" | %10zu %9zu %6.3f |", ours.bytes, theirs.bytes, ratio(ours.bytes, theirs.bytes));
  if (modules.size() == 1) return;
  const Record& worst = *std::ranges::min_element(modules, {}, speedup);
  std::printf(" %.1fx %s", speedup(worst), file_name(worst.name).c_str());
}

void print_comparison_heading() {
  std::printf(" | %11s %8s | %9s %9s | %9s %9s | %s\n", "ns/inst old", "new", "code old", "new", "bytes old", "new",
              "change in time [95% confidence]");
}

void print_comparison_cells(const Record& sum, std::span<const Record> /*modules*/) {
  const Score& before = sum.scores[0];
  const Score& after = sum.scores[1];
  std::printf(" | %11.1f %8.1f", per_instruction(sum, 0), per_instruction(sum, 1));
  std::printf(" | %9zu %9zu | %9zu %9zu |", before.output.code, after.output.code, before.output.bytes,
              after.output.bytes);
  if (before.best == 0 || after.best == 0) {
    std::printf(" did not run");
    return;
  }
  const Estimate change = relative_change(balanced_samples(before.rounds), balanced_samples(after.rounds));
  const char* verdict = change.low > 0 ? " slower" : change.high < 0 ? " faster" : "";
  std::printf(" %+6.2f%% [%+.2f%%, %+.2f%%]%s", 100 * change.value, 100 * change.low, 100 * change.high, verdict);
}

int name_width(std::span<const SetRecords> sets, bool module_rows) {
  size_t width = std::string_view("total").size();
  for (const SetRecords& set : sets) {
    width = std::max(width, set.name.size());
    if (!module_rows) continue;
    for (const Record& module : set.modules) width = std::max(width, file_name(module.name).size() + 2);
  }
  return static_cast<int>(width);
}

}  // namespace

const Columns alone_columns{print_alone_heading, print_alone_cells};
const Columns versus_columns{print_versus_heading, print_versus_cells};
const Columns comparison_columns{print_comparison_heading, print_comparison_cells};

void print_report(std::span<const SetRecords> sets, const Columns& columns, const ReportOptions& options) {
  const int width = name_width(sets, options.module_rows);
  const auto print_row = [&](const std::string& name, std::span<const Record> modules) {
    const Record sum = sum_of(modules);
    std::printf("%-*s %7zu %9zu", width, name.c_str(), modules.size(), sum.input.instructions);
    columns.print_cells(sum, modules);
    std::printf("\n");
  };

  std::printf("%-*s %7s %9s", width, "set", "modules", "inst");
  columns.print_heading();
  std::vector<Record> all;
  for (const SetRecords& set : sets) {
    print_row(set.name, set.modules);
    const bool sizes_apart = std::ranges::find(options.sizes_apart, set.name) != options.sizes_apart.end();
    for (const Record& module : set.modules) {
      if (options.module_rows) print_row("  " + file_name(module.name), {&module, 1});
      all.push_back(module);
      if (sizes_apart) std::ranges::for_each(all.back().scores, [](Score& score) { score.output = {}; });
    }
  }
  if (!all.empty()) print_row("total", all);
  for (const std::string& name : options.sizes_apart) {
    std::printf("The total's code and bytes leave out %s.\n", name.c_str());
  }
}

}  // namespace hone::bench
