#include "cli/optimize/time_report.h"

#include <algorithm>

#include "cli/common/messages.h"

namespace hone::cli {

void TimeReport::add(const Step& step) {
  auto found = std::ranges::find(rows_, step.name, &Row::name);
  if (found == rows_.end()) found = rows_.insert(found, Row{std::string(step.name)});

  // The first step brings the module in, which is no change to it.
  const size_t before = total_.runs == 0 ? step.instructions : total_.instructions;
  for (Row* row : {&*found, &total_}) {
    row->runs += 1;
    row->time += step.time;
    row->change += static_cast<ptrdiff_t>(step.instructions) - static_cast<ptrdiff_t>(before);
    row->instructions = step.instructions;
  }
}

void TimeReport::print() const {
  using Microseconds = std::chrono::duration<double, std::micro>;
  const auto print_row = [&](const Row& row) {
    const double share = total_.time.count() == 0 ? 0 : Microseconds(row.time) / total_.time;
    print_line(formatted("%-32s %6zu %12.1f %6.1f%% %+9td %12zu", row.name.c_str(), row.runs,
                         Microseconds(row.time).count(), 100 * share, row.change, row.instructions));
  };
  print_line(formatted("%-32s %6s %12s %7s %9s %12s", "step", "runs", "time (us)", "share", "change", "instructions"));
  std::ranges::for_each(rows_, print_row);
  print_row(total_);
}

}  // namespace hone::cli
