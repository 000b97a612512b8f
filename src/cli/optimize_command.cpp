#include "cli/optimize_command.h"

#include <cstdlib>

#include "cli/batch/build.h"
#include "cli/common/messages.h"
#include "cli/optimize/help.h"
#include "cli/optimize/optimize_module.h"
#include "cli/report/report_writer.h"

namespace hone::cli {
namespace {

void optimize_one_file(const OptimizeRequest& request) {
  Context context;
  OptimizedModule module = optimize_module(context, request, lone_module_name(request.input));
  if (request.reports.empty()) return write_optimized(request, module, {});
  ReportWriter reports(request.reports);
  reports.add(module.record);
  write_optimized(request, module, reports.finish());
}

}  // namespace

int optimize_command(Words words, Persona persona) {
  OptimizeRequest request = parse_optimize_request(words, persona);
  switch (request.action) {
    case OptimizeRequest::Action::Optimize: optimize_one_file(request); break;
    case OptimizeRequest::Action::Build: return run_build(std::move(request)) ? EXIT_SUCCESS : EXIT_FAILURE;
    case OptimizeRequest::Action::PrintHelp: print(stdout, optimize_help()); break;
    case OptimizeRequest::Action::PrintVersion:
      print(stdout, std::string("hone ").append(version()).append("\n"));
      break;
  }
  return EXIT_SUCCESS;
}

}  // namespace hone::cli
