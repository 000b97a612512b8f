// What a report says about one module.
//
// It is worked out from the words that went in and came out. The pipeline knows nothing of it, so a report cannot
// change an output, and a run without one pays nothing.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/report/instruction_classes.h"
#include "hone/hone.h"

namespace hone::cli {

struct Measures {
  uint64_t bytes = 0;
  uint64_t peak_live = 0;  // scalars, in the function that has the most
  ClassCounts instructions{};
};

struct RemovedVariables {
  std::vector<InterfacePlace> bindings;
  std::vector<InterfacePlace> inputs;
  std::vector<InterfacePlace> outputs;
};

/// Why a loop was not unrolled, or an array not promoted.
struct Remark {
  std::string file{};  // empty, with a line of zero, if the module does not tell
  uint64_t line = 0;
  std::string function{};
  std::string_view kind{};  // "loop" or "array"
  std::string variable{};
  std::string_view reason{};  // for programs
  std::string message{};      // for people
  uint64_t copies = 1;        // inlining and unrolling repeat code
};

struct ModuleRecord {
  std::string name;
  std::optional<std::string> error{};  // with one, nothing below is filled in
  std::chrono::microseconds time{};
  Measures before{};
  Measures after{};
  RemovedVariables removed{};
  std::vector<Statistic> statistics{};
  std::vector<Remark> remarks{};
  std::vector<std::string> warnings{};
};

struct RecordedRun {
  Result result;  // what `Context::optimize` gives
  ModuleRecord record;
};

/// Threads may call this at once, each with a context of its own. Builds are compared by `name`, so that should not
/// depend on where a build lies.
RecordedRun optimize_and_record(Context& context, std::string name, std::span<const uint32_t> words,
                                const Options& options);

/// For a module that could not be read, checked or written.
inline ModuleRecord failure_record(std::string name, std::string error) { return {std::move(name), std::move(error)}; }

/// The name of a module that is optimized alone: its file's, without the folders.
std::string lone_module_name(const std::string& path);

}  // namespace hone::cli
