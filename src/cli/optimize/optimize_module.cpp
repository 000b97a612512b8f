#include "cli/optimize/optimize_module.h"

#include <utility>

#include "api/flags.h"
#include "cli/common/messages.h"
#include "cli/optimize/constant_data.h"
#include "cli/optimize/interface_map.h"
#include "cli/optimize/self_check.h"
#include "cli/optimize/validation.h"
#include "cli/optimize/watcher.h"

namespace hone::cli {
namespace {

RecordedRun optimize(Context& context, const ModuleFile& input, const OptimizeRequest& request, std::string name) {
  Watcher watcher(request);
  const Options options = watcher.options();
  RecordedRun run = request.reports.empty() ? RecordedRun{context.optimize(input.words, options), {}}
                                            : optimize_and_record(context, std::move(name), input.words, options);
  const Result& result = run.result;
  if (!result.ok()) throw Failure(input.name, result.error);
  for (const std::string& warning : result.warnings) print_warning(input.name, warning);
  watcher.print_times();
  print_statistics(result.statistics);
  if (!result.constant_data.empty() && request.constant_data.empty()) {
    print_warning(input.name, "the output needs a buffer of constants, whose bytes --constant-data FILE would write");
  }
  return run;
}

}  // namespace

void heed(const check::Report& report, std::string_view subject) {
  if (report.verdict == check::Verdict::Differs) throw Failure(subject, report.message);
  if (report.verdict == check::Verdict::NoVerdict) print_warning(subject, report.message);
}

void check_result(const ModuleFile& input, const Result& output, const Options& options) {
  const auto rerun = [](std::span<const uint32_t> words, const Options& some) {
    return Context().optimize(words, some);
  };
  heed(self_check(input.words, output, with_preset_spelled_out(options), {transformations(), rerun}), input.name);
}

OptimizedModule optimize_module(Context& context, const OptimizeRequest& request, std::string name) {
  const ModuleFile input = read_module_file(request.input, request.rules.target_env);
  validate_input(request, input);
  auto [result, record] = optimize(context, input, request, std::move(name));
  validate_output(request, input, result.words);
  if (request.check) check_result(input, result, request.options);
  const ModuleSizes sizes = {std::span(input.words).size_bytes(), std::span(result.words).size_bytes()};
  return {std::move(result), input.stored_order, sizes, std::move(record)};
}

void write_optimized(const OptimizeRequest& request, OptimizedModule& module, std::vector<os::OutputFile> companions) {
  std::string data;
  std::string map;
  if (!request.constant_data.empty()) {
    data = constant_data_file(request.constant_data, *request.options.constant_buffer, module.result);
    companions.push_back({request.constant_data, std::as_bytes(std::span(data))});
  }
  if (!request.interface_map.empty()) {
    map = interface_map_file(module.result.interface_map);
    companions.push_back({request.interface_map, std::as_bytes(std::span(map))});
  }
  write_module_file(request.output, std::move(module.result.words), module.order, std::move(companions));
}

}  // namespace hone::cli
