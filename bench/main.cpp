// The benchmark's command line.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <optional>
#include <sstream>

#include "bench/contenders.h"
#include "bench/race.h"
#include "bench/report.h"
#include "bench/specializers.h"
#include "bench/statistics.h"
#include "bench/workload.h"
#include "cli/common/arguments.h"
#include "cli/common/messages.h"
#include "cli/files/flag_file.h"

namespace hone::bench {
namespace {

using cli::Failure;

constexpr std::string_view help = R"(Usage: hone-bench [FLAGS] FOLDER...                       hone against spirv-opt
       hone-bench --alone [FLAGS] FOLDER...               hone only, as for a profiler
       hone-bench --old=FILE --new=FILE [FLAGS] FOLDER... two builds, each given as its hone-bench-subject.so
       hone-bench --specialize=TEXT [FLAGS] FOLDER...     specializing a prepared module, against spirv-opt

Times optimizers in turn, in one process and on one thread, on the *.spv files in each folder. A lone folder of
folders gives a row for each of those.

  --rounds=N         Passes over the modules. The default is 3 against spirv-opt, 10 alone and 41 for two builds.
  --modules          Print a row for each module too.
  --sizes-apart=SET  Leave this folder out of the total's output sizes.
  --flags=TEXT       Give each optimizer these flags in place of -O. White space parts them, and one may be
                     -Oconfig=FILE.
  --specialize=TEXT  Pairs of the form ID=VALUE or NAME=VALUE. White space parts them. A module takes those that it
                     has, and its other constants are fixed at their defaults.
  --only=NAME        Permit this transformation in place of -O. May be repeated.
  --step=NAME        Count only the time of this step, named as in hone --time-report.

inst is all instructions of the input, and ns/inst takes each module's best round. code is the output's instructions
inside functions and bytes its size, both without debug information.
)";

struct Request {
  std::vector<std::string> folders;
  std::string old_build;
  std::string new_build;
  bool alone = false;
  bool help = false;
  std::optional<size_t> rounds;
  std::optional<std::string> assignments;
  HoneTask task;
  ReportOptions report;
};

void add_flag(std::vector<std::string>& flags, const std::string& flag) {
  constexpr std::string_view from_file = "-Oconfig=";
  if (!flag.starts_with(from_file)) return flags.push_back(flag);
  for (cli::FlagFileWord& word : cli::read_flag_file(flag.substr(from_file.size())))
    flags.push_back(std::move(word.text));
}

Request parse_request(cli::Words words) {
  Request request;
  for (cli::Arguments arguments(words); arguments.next();) {
    if (arguments.is_file()) {
      request.folders.emplace_back(arguments.word());
    } else if (arguments.is_switch("--help") || arguments.is_switch("-h")) {
      request.help = true;
    } else if (arguments.is_switch("--alone")) {
      request.alone = true;
    } else if (arguments.is_switch("--modules")) {
      request.report.module_rows = true;
    } else if (const auto old_build = arguments.take_value("--old")) {
      request.old_build = *old_build;
    } else if (const auto new_build = arguments.take_value("--new")) {
      request.new_build = *new_build;
    } else if (const auto rounds = arguments.take_value("--rounds")) {
      request.rounds = arguments.number(*rounds);
    } else if (const auto set = arguments.take_value("--sizes-apart")) {
      request.report.sizes_apart.emplace_back(*set);
    } else if (const auto name = arguments.take_value("--only")) {
      request.task.only.emplace_back(*name);
    } else if (const auto flags = arguments.take_value("--flags")) {
      std::istringstream text{std::string(*flags)};
      for (std::string flag; text >> flag;) add_flag(request.task.flags, flag);
    } else if (const auto assignments = arguments.take_value("--specialize")) {
      request.assignments = *assignments;
    } else if (const auto step = arguments.take_value("--step")) {
      request.task.step = *step;
    } else {
      throw Failure("unknown flag " + cli::in_quotes(arguments.word()) + "; see hone-bench --help");
    }
  }
  return request;
}

struct Mode {
  std::vector<Contender> contenders;
  const Columns* columns;
  size_t default_rounds;
  size_t min_rounds = 1;
};

Mode specializing_mode(const Request& request, const std::string& text) {
  const HoneTask& task = request.task;
  if (!request.old_build.empty() || !request.new_build.empty() || !task.only.empty() || !task.flags.empty() ||
      !task.step.empty()) {
    throw Failure("--specialize does not go with --old, --new, --flags, --only or --step");
  }
  const Assignments assignments = parse_assignments(text);
  if (request.alone) return {{specializing_hone(assignments)}, &alone_columns, 10};
  return {{specializing_hone(assignments), specializing_spirv_opt(assignments)}, &versus_columns, 3};
}

Mode choose_mode(const Request& request) {
  if (request.assignments) return specializing_mode(request, *request.assignments);
  if (!request.old_build.empty() || !request.new_build.empty()) {
    if (request.old_build.empty() || request.new_build.empty()) throw Failure("--old and --new need each other");
    if (request.alone) throw Failure("--alone does not go with --old and --new");
    return {{loaded_hone(request.old_build, request.task), loaded_hone(request.new_build, request.task)},
            &comparison_columns,
            41,
            min_comparison_rounds};
  }
  if (request.alone) return {{this_hone(request.task)}, &alone_columns, 10};
  if (!request.task.only.empty() || !request.task.step.empty()) {
    throw Failure("--only and --step need --alone, or --old and --new");
  }
  return {{this_hone(request.task), spirv_opt(request.task.flags)}, &versus_columns, 3};
}

bool took_time(const SetRecords& set) {
  return std::ranges::any_of(set.modules, [](const Record& module) { return module.scores.back().best > 0; });
}

int run(const Request& request) {
  if (request.help) {
    cli::print(stdout, help);
    return EXIT_SUCCESS;
  }
  const Mode mode = choose_mode(request);
  const size_t rounds = request.rounds.value_or(mode.default_rounds);
  if (rounds < mode.min_rounds) throw Failure("--rounds must be at least " + std::to_string(mode.min_rounds));
  const std::vector<ModuleSet> workload = load_workload(request.folders);
  for (const std::string& name : request.report.sizes_apart) {
    if (std::ranges::count(workload, name, &ModuleSet::name) == 0) throw Failure("no set " + cli::in_quotes(name));
  }

  const Results results = race(mode.contenders, workload, rounds);
  if (results.failures == 0 && std::ranges::none_of(results.sets, took_time)) {
    throw Failure("no step " + cli::in_quotes(request.task.step) + " ran");
  }
  for (const Contender& contender : mode.contenders) std::printf("%s, ", contender.name.c_str());
  std::printf("rounds: %zu\n", rounds);
  print_report(results.sets, *mode.columns, request.report);
  return results.failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace hone::bench

int main(int argc, char** argv) {
  try {
    return hone::bench::run(hone::bench::parse_request({argv + 1, argv + argc}));
  } catch (const std::exception& failure) {
    hone::cli::print_error(failure.what());
    return EXIT_FAILURE;
  }
}
