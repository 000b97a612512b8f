#include "cli/files/tools_module.h"

#include <new>

#include "os/plugins.h"

namespace hone::cli {

void* load_tool(const char* symbol, std::string_view purpose) {
  const std::string folder = os::program_folder();
  std::string causes;
  // Where the build puts it, and where installing does.
  for (const char* place : {HONE_VALIDATOR_FILE, "../lib/hone/" HONE_VALIDATOR_FILE}) {
    std::string cause;
    if (void* address = os::load_symbol(folder + place, symbol, cause)) return address;
    causes.append(causes.empty() ? "" : "; ").append(cause);
  }
  throw ToolUnavailable(std::string(purpose) +
                        " needs the validator module, which is built only where SPIRV-Tools is installed (" + causes +
                        ")");
}

bool is_accepted(const validator::Verdict& verdict, std::string_view environment) {
  if (verdict.outcome == validator::Outcome::OutOfMemory) throw std::bad_alloc();
  if (verdict.outcome == validator::Outcome::UnknownEnvironment) {
    throw ToolUnavailable("the validator module's SPIRV-Tools is too old to know " + in_quotes(environment));
  }
  return verdict.outcome == validator::Outcome::Valid;
}

std::string cause_of(const validator::Verdict& verdict) {
  std::string line;
  for (const char c : std::string_view(verdict.message)) {
    const bool is_space = c == ' ' || c == '\n';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

}  // namespace hone::cli
