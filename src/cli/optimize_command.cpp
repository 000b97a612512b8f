#include "cli/optimize_command.h"

#include <cstdlib>
#include <utility>

#include "api/flags.h"
#include "cli/constant_data.h"
#include "cli/help.h"
#include "cli/interface_map.h"
#include "cli/messages.h"
#include "cli/module_file.h"
#include "cli/self_check.h"
#include "cli/time_report.h"
#include "cli/validation.h"
#include "hone/hone.h"

namespace hone::cli {
namespace {

void print_step(const Step& step) {
  if (step.text.empty()) return;
  print(stderr, std::string("; after ").append(step.name).append("\n"));
  print(stderr, step.text);
  print(stderr, "\n");
}

Result optimize(const ModuleFile& input, const OptimizeRequest& request) {
  TimeReport report;
  Options options = request.options;
  if (request.time_report || options.print_steps) {
    options.on_step = [&](const Step& step) {
      report.add(step);
      print_step(step);
    };
  }

  Result result = Context().optimize(input.words, options);
  if (!result.ok()) throw Failure(input.name, result.error);
  for (const std::string& warning : result.warnings) print_warning(input.name, warning);
  if (request.time_report) report.print(stderr);
  for (const auto& [name, count] : result.statistics) {
    std::fprintf(stderr, "%10llu  %s\n", static_cast<unsigned long long>(count), name.c_str());
  }
  if (!result.constant_data.empty() && request.constant_data.empty()) {
    print_warning(input.name, "the output needs a buffer of constants, whose bytes --constant-data FILE would write");
  }
  return result;
}

void check_result(const ModuleFile& input, const Result& output, const Options& options) {
  const auto rerun = [](std::span<const uint32_t> words, const Options& some) {
    return Context().optimize(words, some);
  };
  const check::Report report =
      self_check(input.words, output, with_preset_spelled_out(options), {transformations(), rerun});
  if (report.verdict == check::Verdict::Differs) throw Failure(input.name, report.message);
  if (report.verdict == check::Verdict::NoVerdict) print_warning(input.name, report.message);
}

void write_result(const OptimizeRequest& request, Result result, ByteOrder order) {
  std::string data;
  std::string map;
  std::vector<os::OutputFile> companions;
  if (!request.constant_data.empty()) {
    data = constant_data_file(request.constant_data, *request.options.constant_buffer, result);
    companions.push_back({request.constant_data, std::as_bytes(std::span(data))});
  }
  if (!request.interface_map.empty()) {
    map = interface_map_file(result.interface_map);
    companions.push_back({request.interface_map, std::as_bytes(std::span(map))});
  }
  write_module_file(request.output, std::move(result.words), order, std::move(companions));
}

void optimize_file(const OptimizeRequest& request) {
  const ModuleFile input = read_module_file(request.input, request.rules.target_env);
  validate_input(request, input);
  Result output = optimize(input, request);
  validate_output(request, input, output.words);
  if (request.check) check_result(input, output, request.options);
  // Last, so that no failure touches the output.
  write_result(request, std::move(output), input.stored_order);
}

}  // namespace

int optimize_command(Words words, Persona persona) {
  const OptimizeRequest request = parse_optimize_request(words, persona);
  switch (request.action) {
    case OptimizeRequest::Action::Optimize: optimize_file(request); break;
    case OptimizeRequest::Action::PrintHelp: print(stdout, optimize_help()); break;
    case OptimizeRequest::Action::PrintVersion:
      print(stdout, std::string("hone ").append(version()).append("\n"));
      break;
  }
  return EXIT_SUCCESS;
}

}  // namespace hone::cli
