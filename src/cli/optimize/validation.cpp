#include "cli/optimize/validation.h"

#include <algorithm>

#include "cli/files/tools_module.h"

namespace hone::cli {
namespace {

using validator::Rules;

/// The place and cause of the first fault, on one line.
std::optional<std::string> find_fault(std::span<const uint32_t> words, const Rules& rules, std::string_view purpose) {
  auto* const validate = reinterpret_cast<validator::Validate*>(load_tool(validator::validate_symbol, purpose));
  validator::Verdict verdict;
  validate(&rules, words.data(), words.size(), &verdict);
  if (is_accepted(verdict, rules.target_env)) return std::nullopt;
  return (verdict.place != 0 ? "instruction " + std::to_string(verdict.place) : "module") + ": " + cause_of(verdict);
}

std::string_view flag_that_asks(const OptimizeRequest& request) {
  if (request.validation == Validation::Required) return "--validate";
  return request.validate_after_all ? "--validate-after-all" : "";
}

std::optional<std::string> find_input_fault(const OptimizeRequest& request, const ModuleFile& input) {
  Rules rules = request.rules;
  rules.before_hlsl_legalization |= std::ranges::count(request.options.transformations, "legalize-hlsl") != 0;
  const std::string_view flag = flag_that_asks(request);
  try {
    return find_fault(input.words, rules, flag.empty() ? "validation" : flag);
  } catch (const ToolUnavailable& reason) {
    if (!flag.empty()) throw;
    print_warning(input.name, std::string("not validated: ") + reason.what());
    return std::nullopt;
  }
}

}  // namespace

void validate_input(const OptimizeRequest& request, const ModuleFile& input) {
  if (request.validation == Validation::None) return;
  if (const auto fault = find_input_fault(request, input)) throw Failure(input.name, *fault);
}

void validate_output(const OptimizeRequest& request, const ModuleFile& input, std::span<const uint32_t> output) {
  const std::string_view flag = flag_that_asks(request);
  if (flag.empty()) return;
  const auto fault = find_fault(output, request.rules, flag);
  if (!fault) return;
  if (request.validation == Validation::None && find_input_fault(request, input)) {
    throw Failure(input.name, "the optimized module is invalid, and so is the input: " + *fault);
  }
  // A conversion can be asked for what these rules forbid, such as a tighter layout.
  if (!request.options.conversions.empty()) throw Failure(input.name, "the converted module is invalid: " + *fault);
  throw Failure(input.name, "the optimized module is invalid, which is a bug in hone: " + *fault);
}

}  // namespace hone::cli
