// What --print-all, --time-report and --stats print to standard error.
#pragma once

#include "cli/common/messages.h"
#include "cli/optimize/optimize_request.h"
#include "cli/optimize/time_report.h"

namespace hone::cli {

class Watcher {
 public:
  explicit Watcher(const OptimizeRequest& request) : request_(request) {}

  /// The request's, with each step reported here if a flag asks for that.
  Options options() {
    Options watched = request_.options;
    if (request_.time_report || watched.print_steps) watched.on_step = [this](const Step& step) { see(step); };
    return watched;
  }

  void print_times() const {
    if (request_.time_report) times_.print();
  }

 private:
  void see(const Step& step) {
    times_.add(step);
    if (step.text.empty()) return;
    print(stderr, std::string("; after ").append(step.name).append("\n").append(step.text).append("\n"));
  }

  const OptimizeRequest& request_;
  TimeReport times_;
};

inline void print_statistics(std::span<const Statistic> statistics) {
  for (const auto& [name, count] : statistics)
    print_line(formatted("%10llu  %s", static_cast<unsigned long long>(count), name.c_str()));
}

}  // namespace hone::cli
