// The benchmark's tables: a row for each set, and a total.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/race.h"

namespace hone::bench {

/// The columns that follow the name and the input's size.
struct Columns {
  void (*print_heading)();
  void (*print_cells)(const Record& sum, std::span<const Record> modules);
};

extern const Columns alone_columns;       // for hone
extern const Columns versus_columns;      // for hone and spirv-opt
extern const Columns comparison_columns;  // for an old and a new build

struct ReportOptions {
  bool module_rows = false;
  std::vector<std::string> sizes_apart;  // sets that the total's output sizes leave out
};

void print_report(std::span<const SetRecords> sets, const Columns& columns, const ReportOptions& options);

}  // namespace hone::bench
