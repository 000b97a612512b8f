// The flags of the main command, which follow spirv-opt's.
#pragma once

#include <string>

#include "cli/arguments.h"
#include "hone/hone.h"
#include "validator/interface.h"

namespace hone::cli {

struct OptimizeRequest {
  enum class Action : uint8_t { Optimize, PrintHelp, PrintVersion };

  Action action = Action::Optimize;
  std::string input = "-";
  std::string output;
  std::string constant_data;
  Options options{.preset = Preset::None};
  bool time_report = false;
  bool check = false;
  bool validate = false;
  validator::Rules rules;
};

OptimizeRequest parse_optimize_request(Words words);

std::string optimize_help();

}  // namespace hone::cli
