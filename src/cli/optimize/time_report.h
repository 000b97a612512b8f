// The table of --time-report: a row for each kind of step, in the order of their first runs.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "hone/hone.h"

namespace hone::cli {

class TimeReport {
 public:
  void add(const Step& step);
  /// To standard error.
  void print() const;

 private:
  struct Row {
    std::string name;
    size_t runs = 0;
    std::chrono::nanoseconds time{};
    ptrdiff_t change = 0;     // in instructions, over all runs
    size_t instructions = 0;  // after the last run
  };

  std::vector<Row> rows_;
  Row total_{"total"};
};

}  // namespace hone::cli
