#include "cli/batch/build.h"

#include <utility>

#include "cli/batch/ordered_work.h"
#include "cli/batch/progress.h"
#include "cli/batch/sources.h"
#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "cli/report/report_writer.h"

namespace hone::cli {
namespace {

struct ItemOutcome {
  std::optional<ModuleSizes> sizes;  // none after a failure
  std::string messages;
  ModuleRecord record;
};

/// What one thread keeps from module to module.
class BuildWorker {
 public:
  BuildWorker(const OptimizeRequest& build, std::span<const BuildItem> items)
      : build_(build), items_(items), request_(build) {}

  ItemOutcome operator()(size_t job) {
    const BuildItem& item = items_[job];
    ItemOutcome outcome;
    const HeldMessages held(outcome.messages);
    const auto fail = [&](std::string_view cause) {
      const std::string prefix = item.input + ": ";
      if (cause.starts_with(prefix)) cause.remove_prefix(prefix.size());
      print_error(prefix + std::string(cause));
      outcome.record = failure_record(item.name, std::string(cause));
    };
    try {
      OptimizedModule module = optimize(item);
      outcome.sizes = module.sizes;
      outcome.record = std::move(module.record);
    } catch (const std::bad_alloc&) {
      context_ = {};
      fail("out of memory");
    } catch (const std::exception& failure) {
      fail(failure.what());
    }
    return outcome;
  }

 private:
  OptimizedModule optimize(const BuildItem& item) {
    request_.input = item.input;
    request_.output = joined(build_.output, item.name);
    if (!build_.constant_data.empty()) request_.constant_data = request_.output + build_.constant_data;
    if (!build_.interface_map.empty()) request_.interface_map = request_.output + build_.interface_map;
    if (build_.time_report || build_.options.collect_statistics || build_.options.print_steps)
      print_line(item.input + ":");
    OptimizedModule module = optimize_module(context_, request_, item.name);
    make_folder(to_path(request_.output).parent_path());
    write_optimized(request_, module);
    return module;
  }

  const OptimizeRequest& build_;
  std::span<const BuildItem> items_;
  OptimizeRequest request_;
  Context context_;
};

}  // namespace

bool run_build(OptimizeRequest request) {
  const BuildOutputs outputs{
      request.output, {request.constant_data, request.interface_map}, {request.reports.json, request.reports.html}};
  const BuildItems found = find_build_items(std::exchange(request.sources, {}), outputs);
  make_folder(to_path(request.output));
  for (const std::string& error : found.errors) print_error(error);

  ReportWriter reports(request.reports);
  Progress progress(found.items.size());
  OrderedWork<ItemOutcome> work(found.items.size(), [&](const ItemOutcome& outcome) {
    progress.add(outcome.sizes, outcome.messages);
    if (!request.reports.empty()) reports.add(outcome.record);
  });
  work.run(request.jobs != 0 ? request.jobs : std::thread::hardware_concurrency(),
           [&] { return BuildWorker(request, found.items); });
  progress.print_summary();
  write_output_files(reports.finish());
  return found.errors.empty() && progress.failures() == 0;
}

}  // namespace hone::cli
