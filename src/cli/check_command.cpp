#include "cli/check_command.h"

#include <string>
#include <vector>

#include "check/check.h"
#include "cli/common/messages.h"
#include "cli/files/module_file.h"

namespace hone::cli {
namespace {

constexpr std::string_view check_help = R"(Usage: hone check [FLAGS] ORIGINAL OPTIMIZED
       hone check [FLAGS] ORIGINAL_STAGE... OPTIMIZED_STAGE...

Runs two SPIR-V modules on the same inputs and compares what they compute. It works on any optimizer's output.
With more files, the first half are the stages of one graphics pipeline, and the second half those of another.

  --spec ID=VALUE    Hold a specialization constant at true, false or a number. May be repeated.
  --default-specs    Hold the others at their defaults. Use it if the optimizer froze them.
  --seed N           The seed of the first run. A difference names the seed that shows it.
  -h, --help         Print a summary of the flags.

Exit status: 0 no difference, 1 a difference, 2 no verdict.
)";

struct CheckRequest {
  bool wants_help = false;
  std::vector<std::string> files;
  check::Options options = check::Options::thorough();
};

check::FixedSpec parse_spec(const Arguments& arguments, std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw Failure("--spec needs ID=VALUE, not " + in_quotes(assignment));
  return {arguments.number(assignment.substr(0, equals)), std::string(assignment.substr(equals + 1))};
}

CheckRequest parse_check_request(Words words) {
  CheckRequest request;
  for (Arguments arguments(words); arguments.next();) {
    if (arguments.is_file()) {
      request.files.emplace_back(arguments.word());
    } else if (const auto assignment = arguments.take_value("--spec")) {
      request.options.specs.push_back(parse_spec(arguments, *assignment));
    } else if (const auto seed = arguments.take_value("--seed")) {
      request.options.seed = arguments.number(*seed);
    } else if (arguments.is_switch("--default-specs")) {
      request.options.default_specs = true;
    } else if (arguments.is_switch("--help") || arguments.is_switch("-h")) {
      return {.wants_help = true, .files = {}};
    } else {
      throw Failure("unknown flag " + in_quotes(arguments.word()) + "; see hone check --help");
    }
  }
  if (request.files.empty() || request.files.size() % 2 != 0) {
    throw Failure("give an original and an optimized module, or as many stages of each; see hone check --help");
  }
  return request;
}

}  // namespace

int check_command(Words words) {
  const CheckRequest request = parse_check_request(words);
  if (request.wants_help) {
    print(stdout, check_help);
    return 0;
  }
  std::vector<std::vector<uint32_t>> contents;
  for (const std::string& file : request.files) contents.push_back(read_module_file(file).words);
  const std::vector<std::span<const uint32_t>> modules(contents.begin(), contents.end());
  const size_t half = modules.size() / 2;
  const check::Report report = half == 1 ? check::compare(modules[0], modules[1], request.options)
                                         : check::compare_pipelines(std::span(modules).first(half),
                                                                    std::span(modules).last(half), request.options);
  print(stdout, report.message + "\n");
  if (report.verdict == check::Verdict::NoVerdict) return exit_no_verdict;
  return report.verdict == check::Verdict::Same ? 0 : 1;
}

}  // namespace hone::cli
