#include "cli/optimize/help.h"

#include <algorithm>

#include "api/flags.h"
#include "cli/files/text.h"
#include "cli/optimize/validation.h"

namespace hone::cli {
namespace {

struct Row {
  std::string_view usage;
  std::string_view summary;
};

constexpr Row main_rows[] = {
    {"-O", "Optimize: permit every transformation marked * below."},
    {"-Os", "Optimize for size: keep calls, merge functions, remove unused members."},
    {"-Oconfig=FILE", "Read more flags from a file."},
    {"-o OUTPUT", "Where to write. It may be INPUT, or - for standard output. A .spvasm file gets assembly."},
    {"-j N, --jobs=N", "Optimize this many modules at once. The default is one for each core."},
    {"--large-constants=SET:BINDING", "Move tables of constants to a read-only buffer there."},
    {"--constant-data FILE", "Write that buffer's bytes; to a FILE.json, with its layout."},
    {"--interface-map FILE", "Write as JSON where conversions have put the variables that they moved."},
    {"--max-id-bound=N", "The largest id bound allowed. The default is 0x3FFFFF."},
    {"--check", "Run the input and the result, and write nothing if they differ."},
    {"--report FILE", "Write what happened to a FILE.json or a FILE.html. Both may be given."},
    {"--time-report", "Print each step's time and instruction count to standard error."},
};

constexpr Row closing_rows[] = {
    {"-h, --help", "Print a summary of the flags."},
    {"--version", "Print hone's version."},
};

constexpr Row validation_rows[] = {
    {"--validate", "Run the Khronos validator on the input and the output."},
    {"--skip-validation", "Do not. This is the default, unless hone is started under the name spirv-opt."},
    {"--validate-after-all", "Run it on the output, whatever is done for the input."},
    {"--target-env=ENV", "The validator's rules, and the version of assembly that names none. The default is spv1.6."},
};

void add_row(std::string& help, std::string_view usage, std::string_view summary) {
  constexpr size_t usage_width = 36;
  help.append("  ").append(usage).append(std::max(usage_width, usage.size() + 2) - usage.size(), ' ');
  help.append(summary).append("\n");
}

/// Such as "--name", "--name=VALUE" or "--name[=VALUE]".
std::string with_value(std::string flag, std::string_view value) {
  if (value.empty()) return flag;
  const bool is_optional = value.starts_with('[');
  return flag.append(is_optional ? "[=" : "=").append(value.substr(is_optional ? 1 : 0));
}

void add_validation(std::string& help) {
  constexpr size_t environments_in_line = 10;
  help += "\nValidation (hone's own structural check always runs):\n";
  for (const Row& row : validation_rows) add_row(help, row.usage, row.summary);
  for (const auto& row : validator_switches) add_row(help, row.flag, row.summary);
  help += "\nENV is one of";
  for (size_t count = 0; const char* environment : target_environments) {
    help.append(++count % environments_in_line == 0 ? "\n" : " ").append(environment);
  }
  help += "\n";
}

void add_passes(std::string& help) {
  help += "\nTransformations (each flag permits one; their order does not matter):\n";
  for (const TransformationInfo& transformation : transformations()) {
    const std::string flag = std::string("--").append(transformation.name);
    add_row(help, transformation.in_performance_preset ? flag + " *" : flag, transformation.summary);
  }
  help += "\nConversions (each changes the interface, the precision or the declarations, and only on request):\n";
  for (const ConversionInfo& conversion : conversions()) {
    add_row(help, with_value(std::string("--").append(conversion.name), conversion.value), conversion.summary);
  }
  help += "\nOther flags of spirv-opt:\n";
  for (const MappedFlag& row : mapped_flags) {
    const std::string summary = row.stands_for.empty() ? "No effect." : "As " + std::string(row.stands_for) + ".";
    add_row(help, with_value(std::string(row.flag), row.value), summary);
  }
}

}  // namespace

std::string optimize_help() {
  std::string help = "Usage: hone [FLAGS] [INPUT] -o OUTPUT\n";
  help += "       hone [FLAGS] FOLDER|FILE|@LIST... -o FOLDER\n";
  help += "       hone check [FLAGS] ORIGINAL OPTIMIZED\n";
  help += "       hone pipeline [FLAGS] STAGE... -o FOLDER\n";
  help += "       hone diff OLD.json NEW.json\n\n";
  help += "Optimizes a SPIR-V module of up to " + std::to_string(max_input_mebibytes) + " MiB: ";
  help += "a binary, hex text, a C array or assembly.\nWithout INPUT, or with -, it reads standard input.\n";
  help += "Many modules go to a folder, in the layout that they had.\n\n";
  for (const Row& row : main_rows) add_row(help, row.usage, row.summary);
  for (const auto& row : option_switches) add_row(help, row.flag, row.summary);
  for (const Row& row : closing_rows) add_row(help, row.usage, row.summary);
  add_validation(help);
  add_passes(help);
  return help + "\nExit status: 0, or 1 for any error.\n";
}

std::vector<std::string> all_flag_names() {
  std::vector<std::string> names = flag_names();
  for (const std::span<const Row> rows :
       std::array<std::span<const Row>, 3>{main_rows, closing_rows, validation_rows}) {
    for (const Row& row : rows) {
      const std::string_view last_form = row.usage.substr(row.usage.find_last_of(',') + 1);
      const std::string_view usage = without_leading_blanks(last_form);
      names.emplace_back(usage.substr(0, usage.find_first_of("= ")));
    }
  }
  for (const auto& row : validator_switches) names.emplace_back(row.flag);
  return names;
}

}  // namespace hone::cli
