// A report as JSON, in pieces that can be written as the records come. docs/reports.md describes the format.
#pragma once

#include "cli/report/record.h"

namespace hone::cli {

/// Rises when a field goes or changes its meaning, but not when one is added.
inline constexpr uint64_t report_version = 1;

class ReportJson {
 public:
  static std::string opening();
  /// One line, after what parts it from the one before.
  std::string add(const ModuleRecord& record);
  /// With the totals.
  std::string closing() const;

 private:
  uint64_t modules_ = 0;
  uint64_t failed_ = 0;
  std::chrono::microseconds time_{};
  Measures before_;
  Measures after_;
};

}  // namespace hone::cli
