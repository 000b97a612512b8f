#include "cli/optimize_request.h"

#include <algorithm>
#include <filesystem>

#include "api/flags.h"
#include "cli/messages.h"
#include "cli/module_file.h"

namespace hone::cli {
namespace {

using validator::Rules;

constexpr SwitchFlag<Rules> validator_switches[] = {
    {"--before-hlsl-legalization", &Rules::before_hlsl_legalization, "Allow what HLSL legalization would repair."},
    {"--relax-logical-pointer", &Rules::relax_logical_pointer, "Allow pointers to be stored and returned."},
    {"--relax-struct-store", &Rules::relax_struct_store, "Allow stores between structs of the same layout."},
    {"--relax-block-layout", &Rules::relax_block_layout, "Allow relaxed block layout."},
    {"--uniform-buffer-standard-layout", &Rules::uniform_buffer_standard_layout, "Allow std430 uniform buffers."},
    {"--scalar-block-layout", &Rules::scalar_block_layout, "Allow scalar block layout."},
    {"--workgroup-scalar-block-layout", &Rules::workgroup_scalar_block_layout, "Allow it in Workgroup blocks."},
    {"--skip-block-layout", &Rules::skip_block_layout, "Do not check block layout."},
    {"--allow-localsizeid", &Rules::allow_localsizeid, "Allow LocalSizeId in any environment."},
};

// clang-format off
constexpr const char* target_environments[] = {
    "spv1.0", "spv1.1", "spv1.2", "spv1.3", "spv1.4", "spv1.5", "spv1.6",
    "vulkan1.0", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3", "vulkan1.4",
    "opengl4.0", "opengl4.1", "opengl4.2", "opengl4.3", "opengl4.5",
    "opencl1.2", "opencl2.0", "opencl2.1", "opencl2.2",
    "opencl1.2embedded", "opencl2.0embedded", "opencl2.1embedded", "opencl2.2embedded",
};
// clang-format on

const char* target_environment(std::string_view name) {
  const auto* const found = std::ranges::find(target_environments, name);
  if (found != std::end(target_environments)) return *found;
  std::string message = "unknown target environment " + in_quotes(name) + "; choose from";
  for (const char* known : target_environments) message.append(" ").append(known);
  throw Failure(message);
}

void set_path(std::string& path, const std::string& flag, std::string_view value) {
  if (!path.empty()) throw Failure(flag + " is given more than once");
  if (value.empty()) throw Failure(flag + " needs a value");
  path = value;
}

bool name_one_file(const std::string& a, const std::string& b) {
  if (a == "-" || b == "-") return a == b;
  std::error_code error;
  const auto resolved = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  };
  const std::filesystem::path first = resolved(a);
  // What is written to a device replaces nothing.
  return !first.empty() && first == resolved(b) && !std::filesystem::is_character_file(first, error);
}

void check_constant_data(const OptimizeRequest& request) {
  const std::string& path = request.constant_data;
  if (path.empty()) return;
  if (!request.options.constant_buffer) throw Failure("--constant-data needs --large-constants=SET:BINDING");
  if (name_one_file(path, request.output)) throw Failure("--constant-data and -o name the same file");
  if (path != "-" && name_one_file(path, request.input)) throw Failure("--constant-data names the input");
}

bool parse_validator_switch(const Arguments& arguments, Rules& rules) {
  for (const SwitchFlag<Rules>& row : validator_switches) {
    if (arguments.is_switch(row.flag)) return rules.*row.member = true;
  }
  return false;
}

void parse_library_flag(Arguments& arguments, Options& options) {
  std::string word(arguments.word());
  if (!arguments.attached_value() && flag_needs_value(word))
    word.append("=").append(*arguments.take_value(arguments.flag()));
  if (const auto refusal = add_flag(options, word)) throw Failure(*refusal);
}

void parse_flag(Arguments& arguments, OptimizeRequest& request) {
  if (const auto output = arguments.take_value("-o")) {
    set_path(request.output, "-o", *output);
  } else if (const auto data = arguments.take_value("--constant-data")) {
    set_path(request.constant_data, "--constant-data", *data);
  } else if (const auto environment = arguments.take_value("--target-env")) {
    request.rules.target_env = target_environment(*environment);
  } else if (arguments.is_switch("--check")) {
    request.check = true;
  } else if (arguments.is_switch("--validate")) {
    request.validate = true;
  } else if (arguments.is_switch("--skip-validation")) {
    request.validate = false;
  } else if (arguments.is_switch("--time-report")) {
    request.time_report = true;
  } else if (arguments.is_switch("--help") || arguments.is_switch("-h")) {
    request.action = OptimizeRequest::Action::PrintHelp;
  } else if (arguments.is_switch("--version")) {
    request.action = OptimizeRequest::Action::PrintVersion;
  } else if (!parse_validator_switch(arguments, request.rules)) {
    parse_library_flag(arguments, request.options);
  }
}

std::string help_row(std::string_view flag, std::string_view summary) {
  constexpr size_t summary_column = 38;
  std::string row = std::string("  ").append(flag);
  row.resize(std::max(summary_column, row.size() + 1), ' ');
  return row.append(summary).append("\n");
}

}  // namespace

OptimizeRequest parse_optimize_request(Words words) {
  OptimizeRequest request;
  bool has_input = false;
  for (Arguments arguments(words); arguments.next();) {
    if (!arguments.is_file()) {
      parse_flag(arguments, request);
      if (request.action != OptimizeRequest::Action::Optimize) return request;
    } else if (has_input) {
      throw Failure("more than one input: " + in_quotes(request.input) + " and " + in_quotes(arguments.word()));
    } else {
      request.input = arguments.word();
      has_input = true;
    }
  }
  if (request.output.empty()) throw Failure("no output: give -o FILE, or -o - for standard output; see hone --help");
  request.rules.max_id_bound = request.options.max_id_bound;
  check_constant_data(request);
  return request;
}

std::string optimize_help() {
  std::string help = "Usage: hone [FLAGS] [INPUT] -o OUTPUT\n       hone check [FLAGS] ORIGINAL OPTIMIZED\n\n";
  help += "Optimizes a SPIR-V binary of up to " + std::to_string(max_input_mebibytes) + " MiB.";
  help += " Without INPUT, or with -, it reads standard input.\n\n";
  help += help_row("-O", "Optimize: permit every transformation marked * below.");
  help += help_row("-o OUTPUT", "Where to write. It may be INPUT, or - for standard output.");
  for (const auto& s : option_switches) help += help_row(s.flag, s.summary);
  help += help_row("--large-constants=SET:BINDING", "Move tables of constants to a read-only buffer there.");
  help += help_row("--constant-data FILE", "Write that buffer's bytes; to a FILE.json, with its layout.");
  help += help_row("--max-id-bound=N", "The largest id bound allowed. The default is 0x3FFFFF.");
  help += help_row("--check", "Run the input and the result, and write nothing if they differ.");
  help += help_row("--time-report", "Print each step's time and instruction count to standard error.");
  help += help_row("-h, --help", "Print this text.");
  help += help_row("--version", "Print hone's version.");

  help += "\nValidation (hone's own structural check always runs):\n";
  help += help_row("--validate", "Run the Khronos validator on the input and the output.");
  help += help_row("--skip-validation", "Do not. This is the default.");
  help += help_row("--target-env=ENV", "The validator's rules, such as vulkan1.3. The default is spv1.6.");
  for (const auto& s : validator_switches) help += help_row(s.flag, s.summary);

  help += "\nTransformations (each flag permits one; their order does not matter):\n";
  for (const TransformationInfo& transformation : transformations()) {
    const std::string flag = std::string("--").append(transformation.name);
    help += help_row(transformation.in_performance_preset ? flag + " *" : flag, transformation.summary);
  }
  return help;
}

}  // namespace hone::cli
