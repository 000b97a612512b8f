// The module that holds SPIRV-Tools, which is loaded only for validation and assembly.
#pragma once

#include <string>
#include <string_view>

#include "cli/common/messages.h"
#include "validator/interface.h"

namespace hone::cli {

/// The module is missing, or too old for what was asked of it.
class ToolUnavailable : public Failure {
 public:
  using Failure::Failure;
};

/// The address of one of its functions. `purpose` opens the message of the `ToolUnavailable` that it may throw.
void* load_tool(const char* symbol, std::string_view purpose);

/// Whether the tool accepted its input. Throws if it could not tell.
bool is_accepted(const validator::Verdict& verdict, std::string_view environment);

/// The verdict's message, on one line.
std::string cause_of(const validator::Verdict& verdict);

}  // namespace hone::cli
