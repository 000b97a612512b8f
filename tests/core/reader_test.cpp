// The structural check: what it refuses, in which words, and what it lets through.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/loaded.h"
#include "hone/hone.h"
#include "samples/samples.h"

namespace hone {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

Result optimize(const std::vector<Word>& words) { return Context().optimize(words); }

Result with_body(const std::string& body, const std::string& declarations = "", const std::string& annotations = "") {
  const std::string common = "%bool = OpTypeBool\n%yes = OpSpecConstantTrue %bool\n%one = OpConstant %uint 1\n";
  return optimize(samples::fragment_shader(annotations, common + declarations, body));
}

TEST(Reader, NamesThePlaceTheInstructionAndTheId) {
  EXPECT_THAT(with_body("%x = OpNot %uint %missing").error,
              ContainsRegex("^word [0-9]+ \\(OpNot\\): id %[0-9]+ is not defined$"));
}

TEST(Reader, RefusesAUseBeforeTheDefinition) {
  EXPECT_THAT(with_body("%x = OpNot %uint %y\n%y = OpNot %uint %one").error, HasSubstr("used before it is defined"));
  EXPECT_THAT(with_body("%x = OpNot %uint %x").error, HasSubstr("used before it is defined"));
}

TEST(Reader, RefusesAUseThatIsNotDominated) {
  const Result result = with_body(R"(
    OpSelectionMerge %join None
    OpBranchConditional %yes %then %join
    %then = OpLabel
    %x = OpNot %uint %one
    OpBranch %join
    %join = OpLabel
    %y = OpNot %uint %x)");
  EXPECT_THAT(result.error, HasSubstr("does not dominate"));
}

TEST(Reader, RefusesIdsOfTheWrongKind) {
  EXPECT_THAT(with_body("%x = OpCopyObject %void %main").error, HasSubstr("is a function, not a value"));
  EXPECT_THAT(with_body("%x = OpNot %one %one").error, HasSubstr("is not a type"));
  EXPECT_THAT(with_body("%x = OpFunctionCall %void %one").error, HasSubstr("is not a function"));
  EXPECT_THAT(with_body("OpBranch %one\n%next = OpLabel").error, HasSubstr("is not a label"));
  EXPECT_THAT(with_body("OpBranch %next\n%next = OpLabel\n%x = OpNot %uint %next").error, HasSubstr("is a label"));
}

TEST(Reader, RefusesBrokenBlocks) {
  EXPECT_THAT(with_body("%next = OpLabel").error, HasSubstr("has no terminator"));
  EXPECT_THAT(with_body("OpKill").error, HasSubstr("in no block"));
  EXPECT_THAT(with_body("OpBranch %nowhere\n%next = OpLabel").error, HasSubstr("is not defined"));
  EXPECT_THAT(with_body("%late = OpConstant %uint 2").error, HasSubstr("cannot stand in a block"));
}

TEST(Reader, RefusesAPhiThatDoesNotMatchItsPredecessors) {
  EXPECT_THAT(with_body("OpBranch %next\n%next = OpLabel\n%x = OpPhi %uint %one %next").error,
              HasSubstr("is not a predecessor"));
}

TEST(Reader, RefusesATypeThatContainsItself) {
  EXPECT_THAT(with_body("", "%loop = OpTypeStruct %loop").error, HasSubstr("is not defined"));
}

TEST(Reader, RefusesATypeWhosePartIsNoType) {
  for (const std::string type :
       {"Struct %uint %one", "Pointer Function %one", "Function %void %one", "SampledImage %one",
        "Image %one 2D 0 0 0 1 Unknown", "CooperativeMatrixNV %one %one %one %one"}) {
    EXPECT_THAT(with_body("", "%odd = OpType" + type).error, HasSubstr("is not a type")) << type;
  }
}

TEST(Reader, RefusesATruthValueOfAnotherType) {
  EXPECT_THAT(with_body("", "%odd = OpConstantTrue %uint").error, HasSubstr("is not a boolean"));
  EXPECT_THAT(with_body("", "%odd = OpConstantFalse %void").error, HasSubstr("is not a boolean"));
}

TEST(Reader, RefusesADecorationOfNothing) {
  EXPECT_THAT(with_body("", "", "OpDecorate %nothing RelaxedPrecision").error,
              ContainsRegex("OpDecorate.*is not defined"));
}

TEST(Reader, LeavesUnstructuredControlFlowAsItIs) {
  const Result result =
      with_body("OpBranch %again\n%again = OpLabel\nOpBranchConditional %yes %again %on\n%on = OpLabel");
  EXPECT_TRUE(result.ok());
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("control flow is not structured")));
}

TEST(Reader, LeavesAForkWithoutAMergeAsItIs) {
  const Result result = with_body("OpBranchConditional %yes %left %right\n%left = OpLabel\nOpKill\n%right = OpLabel");
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("branches two ways without a merge")));
}

TEST(Reader, LeavesAModuleWithANewerEnumerantAsItIs) {
  std::vector<Word> words = samples::fragment_shader();
  words.insert(words.begin() + header_words, {2U << 16 | info(Op::Capability).code, 999999});
  const Result result = optimize(words);
  EXPECT_EQ(result.words, words);
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("Capability 999999")));
}

TEST(Reader, KeepsADecorationOnceThatGroupsGiveTwice) {
  const Result result = with_body("", "", R"(
    OpDecorate %group Component 0
    %group = OpDecorationGroup
    OpGroupDecorate %group %out
    OpGroupDecorate %group %out)");
  const std::string text = samples::disassemble(result.words);
  ASSERT_THAT(text, HasSubstr("Component"));
  EXPECT_EQ(text.find("Component"), text.rfind("Component"));
}

TEST(Reader, RefusesALoopAtTheFirstBlock) {
  EXPECT_THAT(
      with_body("OpLoopMerge %end %next None\nOpBranch %next\n%next = OpLabel\nOpBranch %end\n%end = OpLabel").error,
      HasSubstr("a loop starts at the function's first block"));
}

TEST(Reader, DropsAKernelsLoopHintThatConflictsWithAnother) {
  const Loaded in(std::string(R"(
    Capability Kernel
    func %f(%c: bool)
    entry:  Branch outer
    outer:  BranchConditional %c inner done, merge done, continue inner
    inner:  BranchConditional %c inner latch, merge done, continue latch
    latch:  Branch outer
    done:   Return
  )"));
  EXPECT_TRUE(in.block("outer")->is_loop());
  EXPECT_FALSE(in.block("inner")->is_header());
}

TEST(Reader, MergesEqualConstantsUnlessTheirPrecisionDiffers) {
  const auto constants_read = [](const std::string& annotation) {
    const Loaded in(samples::fragment_shader(annotation, "%a = OpConstant %float 77\n%b = OpConstant %float 77"));
    return in.module.globals.size();
  };
  EXPECT_EQ(constants_read("OpDecorate %a RelaxedPrecision"), constants_read("") + 1);
}

std::vector<Word> with_interlude(const std::string& interlude, const std::string& second_body) {
  return samples::assemble(R"(
    OpCapability Shader
    OpCapability Linkage
    OpExtension "SPV_KHR_non_semantic_info"
    %notes = OpExtInstImport "NonSemantic.Notes"
    OpMemoryModel Logical GLSL450
    OpDecorate %second LinkageAttributes "second" Export
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %first = OpFunction %void None %signature
    %first_entry = OpLabel
    OpReturn
    OpFunctionEnd
  )" + interlude + "\n%second = OpFunction %void None %signature\n%second_entry = OpLabel\n" +
                           second_body + "\nOpReturn\nOpFunctionEnd");
}

TEST(Reader, PassesThroughAFunctionThatUsesWhatStandsBetweenFunctions) {
  const std::string note = "%note = OpExtInst %void %notes 1";
  EXPECT_THAT(optimize(with_interlude(note, "")).warnings, ElementsAre());
  const std::vector<Word> used = with_interlude(note, "%remark = OpExtInst %void %notes 2 %note");
  EXPECT_THAT(optimize(used).warnings, ElementsAre(HasSubstr("between functions")));
  EXPECT_EQ(optimize(used).words, used);
}

TEST(Reader, RefusesAFunctionAfterAGraph) {
  if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "This needs SPIRV-Tools 2026.4.";
  EXPECT_THAT(optimize(with_interlude("%graph = OpGraphARM %void", "")).error, HasSubstr("after a graph"));
}

TEST(Reader, KeepsIdsFarBeyondTheSizeOfTheModule) {
  std::vector<Word> words = samples::fragment_shader();
  constexpr Word far = 4'000'000;
  words[3] = far + 1;
  const auto label = std::ranges::find(words, 2U << 16 | info(Op::Label).code);
  label[1] = far;
  const Result result = optimize(words);
  EXPECT_THAT(result.words, testing::Contains(far));
  EXPECT_TRUE(samples::is_valid_for_vulkan(result.words));
}

}  // namespace
}  // namespace hone
