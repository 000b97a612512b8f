// Input at and past the limits: it is refused clearly, or optimized as far as is safe.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/cache.h"
#include "core/loaded.h"
#include "hone/hone.h"
#include "passes/passes.h"
#include "samples/samples.h"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string number(int n) { return std::to_string(n); }

/// A function with `innermost` under so many ifs.
std::string nest(const std::string& name, int depth, const std::string& innermost) {
  std::string text = "func %" + name + "(%c: bool, %p: ptr<Function, u32>)\n";
  for (int i = 0; i < depth; ++i) {
    text += "in" + number(i) + ": BranchConditional %c in" + number(i + 1) + " out" + number(i) + ", merge out" +
            number(i) + "\n";
  }
  text += "in" + number(depth) + ": " + innermost + "\n";
  for (int i = depth - 1; i >= 0; --i) text += "Branch out" + number(i) + "\nout" + number(i) + ": ";
  return text + "Return\n";
}

TEST(Limits, NestingIsAcceptedUpToTheLimitOfSpirv) {
  EXPECT_TRUE(Context().optimize(words_of(nest("f", 1023, "Store %p 1u"))).ok());
  EXPECT_THAT(Context().optimize(words_of(nest("f", 1024, "Store %p 1u"))).error,
              HasSubstr("nested more than 1023 deep"));
}

TEST(Limits, InliningStopsBeforeNestingWouldPassIt) {
  const Result result =
      Context().optimize(words_of(nest("g", 600, "Store %p 1u") + nest("f", 600, "%1 = FunctionCall void %g %c %p")));
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("not inlined")));
  EXPECT_EQ(Loaded(result.words).module.functions().size(), 2U);
}

TEST(Limits, ALongRowOfGuardsSharesOneSwitchAndDoesNotNest) {
  std::string text = "func %f(%c: bool) -> u32\n";
  for (int i = 0; i < 2000; ++i) {
    const std::string next = "guard" + number(i + 1);
    text += "guard" + number(i) + ": BranchConditional %c leave" + number(i) + " " + next + ", merge " + next + "\n";
    text += "leave" + number(i) + ": ReturnValue 1u\n";
  }
  const Loaded in(text + "guard2000: ReturnValue 0u\n");
  ASSERT_TRUE(merge_returns(in.function()));
  EXPECT_EQ(constructs(in.function()).max_depth(), 2U);
}

TEST(Limits, ATreeOfCallsStopsGrowingWithAWarning) {
  std::string text = "func %f0(%1: u32) -> u32\nentry: %2 = BitReverse u32 %1\nReturnValue %2\n";
  for (int i = 1; i <= 40; ++i) {
    const std::string call = " = FunctionCall u32 %f" + number(i - 1);
    text += "func %f" + number(i) + "(%1: u32) -> u32\nentry: %2" + call + " %1\n%3" + call + " %2\nReturnValue %3\n";
  }
  const Result result = Context().optimize(
      words_of(text), {.preset = Preset::None, .transformations = {"inline-entry-points-exhaustive"}});
  ASSERT_TRUE(result.ok()) << result.error;
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("not inlined")));
  EXPECT_LT(result.words.size(), 3'000'000U);
}

TEST(Limits, AFunctionWithManyCallsAndManyOperandsIsNotWeighed) {
  // With a constant argument the whole body folds, so every call that is weighed is inlined.
  const auto functions_left = [](int calls, int operands) {
    std::string text = "%Row = TypeArray u32 " + number(operands) + "u\n";
    text += "func %g(%a: u32) -> %Row\nentry: %row = CompositeConstruct %Row";
    for (int i = 0; i < operands; ++i) text += " %a";
    text += "\nReturnValue %row\nfunc %f()\nentry: ";
    for (int i = 0; i < calls; ++i) text += "%r" + number(i) + " = FunctionCall %Row %g " + number(i) + "u\n";
    const Result result = Context().optimize(
        words_of(text + "Return\n"),
        {.preset = Preset::None,
         .transformations = {"inline-smaller", "simplify-instructions", "eliminate-dead-functions"}});
    return Loaded(result.words).module.functions().size();
  };
  EXPECT_EQ(functions_left(48, 600), 1U);
  EXPECT_EQ(functions_left(49, 500), 1U);
  EXPECT_EQ(functions_left(49, 600), 2U);
}

TEST(Limits, AHugeArrayCostsOnlyWhatIsUsedOfIt) {
  Loaded out(Context()
                 .optimize(words_of(R"(
    %Huge = TypeArray u32 2000000000u
    func %f(%a: u32) -> u32
    entry:  %v = Variable ptr<Function, %Huge> %Huge(null)
            %p = AccessChain ptr<Function, u32> %v 1999999999u
            Store %p %a
            %r = Load u32 %p
            ReturnValue %r
  )"))
                 .words);
  EXPECT_EQ(out.function().size(), 1U);
}

TEST(Limits, SplittingStopsBeforeANestedTypeExplodes) {
  std::string text = "%T0 = TypeArray u32 2u\n";
  for (int i = 1; i <= 30; ++i) text += "%T" + number(i) + " = TypeArray %T" + number(i - 1) + " 2u\n";
  text +=
      "func %f(%a: %T30) -> %T30\nentry: %v = Variable ptr<Function, %T30>\nStore %v %a\n%r = Load %T30 "
      "%v\nReturnValue %r\n";
  const Result result =
      Context().optimize(words_of(text), {.preset = Preset::None, .transformations = {"scalar-replacement"}});
  ASSERT_TRUE(result.ok()) << result.error;
  EXPECT_LT(result.words.size(), 100'000U);
}

TEST(Limits, ChainsDeeperThanOneExtractKeepTheirVariable) {
  constexpr int depth = max_indices + 1;
  std::string text = "%T0 = TypeStruct u32\n";
  for (int i = 1; i <= depth; ++i) text += "%T" + number(i) + " = TypeArray %T" + number(i - 1) + " 1u\n";
  text += "func %f() -> %T0\nentry: %p" + number(depth) + " = Variable ptr<Function, %T" + number(depth) + ">\n";
  for (int i = depth - 1; i >= 0; --i) {
    text += "%p" + number(i) + " = AccessChain ptr<Function, %T" + number(i) + "> %p" + number(i + 1) + " 0\n";
  }
  const Loaded in(text + "%r = Load %T0 %p0\nReturnValue %r\n");
  promote_locals(in.function(), true);
  EXPECT_TRUE(in.function().has_variables());
}

TEST(Limits, ALadderOfGotosKeepsItsVariableRatherThanTakeQuadraticMemory) {
  const auto keeps_variable = [](int rungs) {
    std::string text =
        "Capability Kernel\nfunc %f(%c: bool) -> u32\nentry: %v = Variable ptr<Function, u32>\nBranch down0\n";
    for (int i = 0; i < rungs; ++i) {
      text += "down" + number(i) + ": Branch down" + number(i + 1) + "\n";
      text += "up" + number(i + 1) + ": BranchConditional %c down" + number(i) + " up" + number(i) + "\n";
    }
    text += "down" + number(rungs) + ": Store %v 1u\nBranch up" + number(rungs) + "\n";
    const Loaded in(text + "up0: %r = Load u32 %v\nReturnValue %r\n");
    promote_locals(in.function(), true);
    return in.function().has_variables();
  };
  EXPECT_FALSE(keeps_variable(100));
  EXPECT_TRUE(keeps_variable(1500));
}

TEST(Limits, AnIdBoundPastTheLimitIsRefusedUnlessTheCallerRaisesIt) {
  std::vector<Word> words = samples::fragment_shader();
  words[3] = 0x3FFFFFFF;
  EXPECT_THAT(Context().optimize(words).error, HasSubstr("above the limit"));
  EXPECT_TRUE(Context().optimize(words, {.max_id_bound = 0x3FFFFFFF}).ok());
}

}  // namespace
}  // namespace hone
