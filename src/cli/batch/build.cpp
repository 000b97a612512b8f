#include "cli/batch/build.h"

#include <utility>

#include "cli/batch/ordered_work.h"
#include "cli/batch/progress.h"
#include "cli/batch/sources.h"
#include "cli/messages.h"
#include "cli/paths.h"

namespace hone::cli {
namespace {

struct ItemOutcome {
  std::optional<ModuleSizes> sizes;  // none after a failure
  std::string messages;
};

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw Failure(to_text(folder), "cannot make the folder: " + error.message());
}

/// What one thread keeps from module to module.
class BuildWorker {
 public:
  BuildWorker(const OptimizeRequest& build, std::span<const BuildItem> items)
      : build_(build), items_(items), request_(build) {}

  ItemOutcome operator()(size_t job) {
    const BuildItem& item = items_[job];
    ItemOutcome outcome;
    const HeldMessages held(outcome.messages);
    try {
      outcome.sizes = optimize(item);
    } catch (const std::bad_alloc&) {
      context_ = {};
      print_error(Failure(item.input, "out of memory").what());
    } catch (const std::exception& failure) {
      const std::string_view text = failure.what();
      print_error(text.starts_with(item.input + ": ") ? text : Failure(item.input, text).what());
    }
    return outcome;
  }

 private:
  ModuleSizes optimize(const BuildItem& item) {
    request_.input = item.input;
    request_.output = joined(build_.output, item.name);
    if (!build_.constant_data.empty()) request_.constant_data = request_.output + build_.constant_data;
    if (!build_.interface_map.empty()) request_.interface_map = request_.output + build_.interface_map;
    if (build_.time_report || build_.options.collect_statistics || build_.options.print_steps)
      print_line(item.input + ":");
    make_folder(to_path(request_.output).parent_path());
    return optimize_module(context_, request_);
  }

  const OptimizeRequest& build_;
  std::span<const BuildItem> items_;
  OptimizeRequest request_;
  Context context_;
};

}  // namespace

bool run_build(OptimizeRequest request) {
  const BuildItems found = find_build_items(std::exchange(request.sources, {}), request.output);
  make_folder(to_path(request.output));
  for (const std::string& error : found.errors) print_error(error);

  Progress progress(found.items.size());
  OrderedWork<ItemOutcome> work(found.items.size(),
                                [&](ItemOutcome& outcome) { progress.add(outcome.sizes, outcome.messages); });
  work.run(request.jobs != 0 ? request.jobs : std::thread::hardware_concurrency(),
           [&] { return BuildWorker(request, found.items); });
  progress.print_summary();
  return found.errors.empty() && progress.failures() == 0;
}

}  // namespace hone::cli
