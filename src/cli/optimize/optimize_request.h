// The flags of the main command, which follow spirv-opt's.
#pragma once

#include <string>
#include <vector>

#include "cli/common/arguments.h"
#include "cli/report/report_paths.h"
#include "hone/hone.h"
#include "validator/interface.h"

namespace hone::cli {

/// The name under which the program was started.
enum class Persona : uint8_t { Hone, SpirvOpt };

enum class Validation : uint8_t {
  None,
  InputIfPossible,  // with a warning where the validator is missing
  Required,         // of the input and the output
};

struct OptimizeRequest {
  enum class Action : uint8_t { Optimize, Build, PrintHelp, PrintVersion };

  Action action = Action::Optimize;
  std::vector<std::string> sources;  // of a build: files, folders and @lists
  uint32_t jobs = 0;                 // zero for one on each core
  std::string input = "-";
  // In a build, a folder and two suffixes.
  std::string output;
  std::string constant_data;
  std::string interface_map;
  ReportPaths reports;
  Options options{.preset = Preset::None};
  bool time_report = false;
  bool check = false;
  Validation validation = Validation::None;
  bool validate_after_all = false;
  validator::Rules rules;
};

OptimizeRequest parse_optimize_request(Words words, Persona persona);

}  // namespace hone::cli
