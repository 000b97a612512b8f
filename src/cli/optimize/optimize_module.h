// One module's way from its input file to its output file.
#pragma once

#include "check/check.h"
#include "cli/files/module_file.h"
#include "cli/optimize/optimize_request.h"
#include "cli/report/record.h"

namespace hone::cli {

/// In bytes.
struct ModuleSizes {
  uint64_t before = 0;
  uint64_t after = 0;
};

struct OptimizedModule {
  Result result;
  ByteOrder order;
  ModuleSizes sizes;
  ModuleRecord record;  // empty unless a report is asked for
};

/// Reads, validates, optimizes and checks, or throws a `Failure`. `name` is the module's in a report. Threads may call
/// this at once, each with its own context.
OptimizedModule optimize_module(Context& context, const OptimizeRequest& request, std::string name);

/// Writes all of the module's files and the companions, or none. It uses up the words.
void write_optimized(const OptimizeRequest& request, OptimizedModule& module,
                     std::vector<os::OutputFile> companions = {});

/// Throws a `Failure` for a difference, and warns where there is no verdict.
void heed(const check::Report& report, std::string_view subject);
/// What --check does.
void check_result(const ModuleFile& input, const Result& output, const Options& options);

}  // namespace hone::cli
