// What --help says. tools/describe_command.py makes the manual page and the completions from this text, so a row is two
// blanks, a flag, two or more blanks and a summary, under a heading that ends in a colon.
#pragma once

#include <string>
#include <vector>

namespace hone::cli {

std::string optimize_help();

/// Every flag of the main command, without values.
std::vector<std::string> all_flag_names();

}  // namespace hone::cli
