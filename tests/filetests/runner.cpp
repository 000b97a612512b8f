#include "filetests/runner.h"

#include <spirv-tools/libspirv.hpp>

#include "check/check.h"
#include "filetests/listing.h"
#include "filetests/parser.h"

namespace hone::filetests {
namespace {

struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Capabilities open a module, and take two words each.
bool declares(const Words& words, spv::Capability capability) {
  const Word opcode = 2U << 16 | info(Op::Capability).code;
  for (size_t i = header_words; i + 1 < words.size() && words[i] == opcode; i += 2) {
    if (words[i + 1] == static_cast<Word>(capability)) return true;
  }
  return false;
}

/// By Vulkan's rules, unless the module is a library or a kernel.
void validate(const Words& words, const std::string& what) {
  const bool is_for_vulkan = !declares(words, spv::Capability::Linkage) && !declares(words, spv::Capability::Kernel);
  spvtools::SpirvTools tools(is_for_vulkan ? SPV_ENV_VULKAN_1_3 : SPV_ENV_UNIVERSAL_1_6);
  std::string messages;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { messages += message; });
  if (tools.Validate(words)) return;
  std::string assembly;
  tools.Disassemble(words, &assembly);
  throw Failure(what + " is invalid: " + messages + '\n' + assembly);
}

class CaseRunner {
 public:
  CaseRunner(const TestCase& test, const Optimizer& optimize)
      : test_(test), optimize_(optimize), input_(parse_module(test.input)), expected_(parse_module(test.expected)) {}

  void run() const {
    if (!test_.is_illegal) validate(input_, "the input");
    if (!test_.error.empty()) return expect_error();
    validate(expected_, "the expectation");
    if (test_.expects_change && difference(input_, expected_).empty()) {
      throw Failure("the expectation is the input: say 'expect: unchanged'");
    }
    const Words output = valid_output(test_.options, "the output");
    if (!test_.may_differ) interpret(output, "the output");
    if (const std::string lines = difference(expected_, output); !lines.empty()) {
      throw Failure("the output (+) is not what was expected (-):\n" + lines);
    }
    if (test_.options.preset == Preset::None && !test_.is_illegal)
      interpret(valid_output({}, "the output of -O"), "the output of -O");
  }

 private:
  void expect_error() const {
    const std::string error = optimize_(input_, test_.options).error;
    if (error.find(test_.error) == std::string::npos) throw Failure("the error is '" + error + "'");
  }

  Words valid_output(const Options& options, const std::string& what) const {
    Result result = optimize_(input_, options);
    if (!result.ok()) throw Failure("an error takes the place of " + what + ": " + result.error);
    // A module that hone gives up on comes back as it is, which must not pass for 'unchanged'.
    if (!result.warnings.empty()) throw Failure(what + " comes with a warning: " + result.warnings.front());
    validate(result.words, what);
    return std::move(result.words);
  }

  void interpret(const Words& output, const std::string& what) const {
    // The cases are tiny, so only an endless loop reaches these limits.
    const check::Report report = check::compare(input_, output, {.steps_per_run = 50'000, .total_steps = 1'000'000});
    if (report.verdict == check::Verdict::Differs) {
      throw Failure(what + " computes something else: " + report.message + '\n' + print_words(output));
    }
    if (report.verdict == check::Verdict::NoVerdict && !test_.may_lack_verdict) {
      throw Failure("the interpreter has no verdict on " + what + ": " + report.message);
    }
  }

  const TestCase& test_;
  const Optimizer& optimize_;
  Words input_;
  Words expected_;
};

}  // namespace

Result optimize_with_hone(const Words& words, const Options& options) { return Context().optimize(words, options); }

std::string find_failure(const TestCase& test, const Optimizer& optimize) {
  try {
    CaseRunner(test, optimize).run();
    return "";
  } catch (const Failure& failure) {
    return failure.what();
  }
}

}  // namespace hone::filetests
