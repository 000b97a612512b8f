// Gathers records into a report's files. Its memory does not grow with their number.
#pragma once

#include <cstdio>
#include <memory>

#include "cli/report/record_json.h"
#include "cli/report/report_paths.h"
#include "os/files.h"

namespace hone::cli {

/// Serves one thread at a time, and touches no file of the user's itself.
class ReportWriter {
 public:
  explicit ReportWriter(const ReportPaths& paths);

  /// Throws a `Failure` if a temporary file cannot be written. The writer is then of no more use.
  void add(const ModuleRecord& record);

  /// Ends the report. The files are for `write_output_files`, and last as long as the writer.
  std::vector<os::OutputFile> finish();

 private:
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  /// The text of one file: its start in a temporary file, once it is large, and the rest in memory.
  struct Spool {
    std::string path;
    std::string rest;
    std::string_view ending;  // what follows the JSON
    std::unique_ptr<std::FILE, CloseFile> start{};

    void spill();
  };

  ReportJson json_;
  std::vector<Spool> spools_;
};

}  // namespace hone::cli
