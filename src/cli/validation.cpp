#include "cli/validation.h"

#include <new>
#include <string_view>

#include "cli/messages.h"
#include "os/plugins.h"

namespace hone::cli {
namespace {

validator::Validate* load_validator() {
  const std::string folder = os::program_folder();
  std::string causes;
  // Where the build puts it, and where installing does.
  for (const char* place : {HONE_VALIDATOR_FILE, "../lib/hone/" HONE_VALIDATOR_FILE}) {
    std::string cause;
    if (void* address = os::load_symbol(folder + place, validator::entry_point, cause)) {
      return reinterpret_cast<validator::Validate*>(address);
    }
    causes.append(causes.empty() ? "" : "; ").append(cause);
  }
  throw Failure("--validate needs the validator module, which is built only where SPIRV-Tools is installed (" + causes +
                ")");
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool is_space = c == ' ' || c == '\n';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

}  // namespace

Validator::Validator(const validator::Rules& rules) : rules_(rules), validate_(load_validator()) {}

std::optional<std::string> Validator::find_fault(std::span<const uint32_t> words) const {
  validator::Verdict verdict;
  validate_(&rules_, words.data(), words.size(), &verdict);
  switch (verdict.outcome) {
    case validator::Outcome::Valid: return std::nullopt;
    case validator::Outcome::Invalid: break;
    case validator::Outcome::OutOfMemory: throw std::bad_alloc();
    case validator::Outcome::UnknownEnvironment:
      throw Failure("the validator module's SPIRV-Tools is too old to know " + in_quotes(rules_.target_env));
  }
  const std::string place = verdict.instruction != 0 ? "instruction " + std::to_string(verdict.instruction) : "module";
  return place + ": " + on_one_line(verdict.message);
}

}  // namespace hone::cli
