// Each way in which a case can be wrong makes it fail.
#include "filetests/runner.h"

#include <gmock/gmock.h>

#include "filetests/parser.h"

namespace hone::filetests {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const char* const subtraction = R"(test: a case
run:  simplify-instructions
      func %f(%a: u32, %b: u32) -> u32
      entry:  %copy = CopyObject u32 %a
              %r = ISub u32 %copy %b
              ReturnValue %r
)";

std::string failure(const std::string& file, const Optimizer& optimize = optimize_with_hone) {
  try {
    return find_failure(parse_test_file(file).front(), optimize);
  } catch (const SyntaxError& error) {
    return "line " + std::to_string(error.line) + ": " + error.what();
  }
}

std::string subtraction_then(const std::string& rest) { return subtraction + rest; }

/// An optimizer that always answers with this body for the function in `subtraction`.
Optimizer answering(const std::string& body) {
  return [=](const Words&, const Options&) {
    Result result;
    result.words = parse_module(split_lines("func %f(%a: u32, %b: u32) -> u32\n" + body));
    return result;
  };
}

TEST(Runner, IgnoresTheNamesOfValuesAndBlocks) {
  EXPECT_EQ(failure(subtraction_then("expect:\n start: %x = ISub u32 %a %b\n ReturnValue %x")), "");
}

TEST(Runner, ShowsTheLinesThatDiffer) {
  EXPECT_THAT(failure(subtraction_then("expect:\n entry: %r = IAdd u32 %a %b\n ReturnValue %r")),
              HasSubstr("- entry:  %r = IAdd u32 %a %b\n+ entry:  %r = ISub u32 %a %b\n          ReturnValue %r\n"));
}

TEST(Runner, TellsSwappedOperandsFromRenamedOnes) {
  EXPECT_THAT(failure(subtraction_then("expect:\n entry: %r = ISub u32 %b %a\n ReturnValue %r")),
              HasSubstr("- entry:  %r = ISub u32 %b %a\n"));
}

TEST(Runner, ComparesDecorations) {
  EXPECT_THAT(failure(subtraction_then("expect:\n entry: %r = ISub u32 %a %b !RelaxedPrecision\n ReturnValue %r")),
              HasSubstr("- entry:  %r = ISub u32 %a %b !RelaxedPrecision\n"));
}

TEST(Runner, ComparesDeclarations) {
  EXPECT_THAT(failure(subtraction_then(R"(expect:
      %g = Variable ptr<Private, u32>
      func %f(%a: u32, %b: u32) -> u32
      entry:  %r = ISub u32 %a %b
              ReturnValue %r)")),
              HasSubstr("- %g = Variable"));
}

TEST(Runner, FailsOnAChangeWhereNoneIsExpected) {
  EXPECT_THAT(failure(subtraction_then("expect: unchanged")), HasSubstr("- entry:  %copy = CopyObject"));
}

TEST(Runner, RefusesAnExpectationThatRepeatsTheInput) {
  EXPECT_THAT(failure(subtraction_then("expect:\n e: %c = CopyObject u32 %a\n %r = ISub u32 %c %b\n ReturnValue %r")),
              HasSubstr("say 'expect: unchanged'"));
}

TEST(Runner, FailsOnInvalidInput) {
  EXPECT_THAT(failure("test: t\nrun: -O\n func %f() -> u32\n entry: ReturnValue 1.0\nexpect: unchanged"),
              HasSubstr("the input is invalid"));
}

TEST(Runner, FailsOnInvalidOutput) {
  EXPECT_THAT(failure(subtraction_then("expect: unchanged"), answering("entry: ReturnValue 1.0")),
              HasSubstr("the output is invalid"));
}

TEST(Runner, FailsOnAMiscompilationEvenIfItIsExpected) {
  EXPECT_THAT(failure(subtraction_then("expect:\n entry: ReturnValue %a"), answering("entry: ReturnValue %a")),
              HasSubstr("the output computes something else"));
}

TEST(Runner, FailsIfOnlyTheFullPipelineMiscompiles) {
  const auto wrong_under_preset = [](const Words& words, const Options& options) {
    const Optimizer chosen = options.preset == Preset::None ? optimize_with_hone : answering("entry: ReturnValue %a");
    return chosen(words, options);
  };
  EXPECT_THAT(failure(subtraction_then("expect:\n entry: %r = ISub u32 %a %b\n ReturnValue %r"), wrong_under_preset),
              HasSubstr("the output of -O computes something else"));
}

TEST(Runner, DoesNotTakeGivingUpForUnchanged) {
  const auto give_up = [](const Words& words, const Options&) { return Result{words, "", {"too hard"}}; };
  EXPECT_THAT(failure(subtraction_then("expect: unchanged"), give_up), HasSubstr("too hard"));
}

TEST(Runner, NeedsAVerdictOrAReason) {
  const std::string undefined = "run: merge-blocks\n func %f()\n entry: Unreachable\nexpect: unchanged";
  EXPECT_THAT(failure("test: t\n" + undefined), HasSubstr("no verdict"));
  EXPECT_EQ(failure("test: t\ncannot run: every run is undefined\n" + undefined), "");
}

TEST(Runner, NamesTheLineOfEachMistakeInAFile) {
  const std::vector<std::array<std::string, 3>> mistakes = {
      {subtraction_then("expcet: unchanged"), "line 7", "no directive 'expcet:'"},
      {subtraction_then("expect unchanged"), "line 7", "neither a directive nor indented"},
      {subtraction_then("expect: unchagned"), "line 7", "or 'unchanged'"},
      {subtraction_then("expect:"), "line 7", "needs code"},
      {subtraction_then("expect: unchanged\n entry: Return"), "line 7", "takes no code"},
      {subtraction_then("expect: unchanged\nexpect: unchanged"), "line 8", "one 'expect:'"},
      {subtraction_then("expect: unchanged\n" + subtraction_then("expect: unchanged")), "line 8", "same name"},
      {subtraction_then("expect:\n entry: ReturnValue %typo"), "line 8", "%typo is not defined"},
      {subtraction, "line 1", "no 'expect:'"},
      {"test: t\nrun: merge-block\n func %f()", "line 2", "'merge-block'"},
      {"test: t\nrun: --preserve-bindings\n func %f()", "line 2", "nothing to run"},
      {"test: t\ncannot run:", "line 2", "say why"},
      {"run: -O\n func %f()", "line 1", "starts with 'test:'"},
      {"// only a comment", "line 1", "no test"},
  };
  for (const auto& [file, line, cause] : mistakes) {
    EXPECT_THAT(failure(file), AllOf(testing::StartsWith(line + ':'), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace hone::filetests
