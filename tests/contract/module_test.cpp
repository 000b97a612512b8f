// What -O does to a module as a whole: header, ids, capabilities, calls, linkage and decoration groups.
#include <gmock/gmock.h>

#include <algorithm>

#include "contract/spirv.h"

namespace hone::contract {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

size_t count_results(const Spirv& module) {
  const auto has_result = [](const Instruction& instruction) { return !instruction.result.empty(); };
  return static_cast<size_t>(std::ranges::count_if(module.instructions(), has_result));
}

/// Exports `exported`, which calls `helper` and the import `needed`.
Spirv library(const std::string& helper_control, const std::string& preamble = "") {
  return Spirv::assembled("OpCapability Shader OpCapability Linkage " + preamble + R"(
    OpMemoryModel Logical GLSL450
    OpName %exported "exported"
    OpName %helper "helper"
    OpName %uncalled "uncalled"
    OpName %needed "needed"
    OpName %unneeded "unneeded"
    OpName %table "table"
    OpDecorate %exported LinkageAttributes "exported" Export
    OpDecorate %table LinkageAttributes "table" Export
    OpDecorate %needed LinkageAttributes "needed" Import
    OpDecorate %unneeded LinkageAttributes "unneeded" Import
    %uint = OpTypeInt 32 0
    %mapping = OpTypeFunction %uint %uint
    %local = OpTypePointer Function %uint
    %private = OpTypePointer Private %uint
    %table = OpVariable %private Private

    %needed = OpFunction %uint None %mapping
    %n0 = OpFunctionParameter %uint
    OpFunctionEnd
    %unneeded = OpFunction %uint None %mapping
    %u0 = OpFunctionParameter %uint
    OpFunctionEnd

    %helper = OpFunction %uint )" +
                          helper_control + R"( %mapping
    %h0 = OpFunctionParameter %uint
    %h1 = OpLabel
    %h2 = OpVariable %local Function
    OpStore %h2 %h0
    %h3 = OpLoad %uint %h2
    %h4 = OpNot %uint %h3
    OpReturnValue %h4
    OpFunctionEnd

    %uncalled = OpFunction %uint None %mapping
    %c0 = OpFunctionParameter %uint
    %c1 = OpLabel
    %c2 = OpFunctionCall %uint %unneeded %c0
    OpReturnValue %c2
    OpFunctionEnd

    %exported = OpFunction %uint None %mapping
    %e0 = OpFunctionParameter %uint
    %e1 = OpLabel
    %e2 = OpFunctionCall %uint %helper %e0
    %e3 = OpFunctionCall %uint %needed %e2
    OpReturnValue %e3
    OpFunctionEnd
  )");
}

TEST(Header, VersionAndGeneratorStay) {
  for (const char* shader : {"resources", "resources_1_4"}) {
    const Spirv input = Spirv::compiled(shader);
    const Spirv output = input.optimized();
    EXPECT_EQ(output.words()[1], input.words()[1]);
    EXPECT_EQ(output.words()[2], input.words()[2]);
  }
}

TEST(Ids, InstructionsKeepTheirNumbers) {
  const Spirv input = Spirv::compiled("calls");
  const Spirv output = input.optimized();
  for (const char* opcode : {"OpFSub", "OpTypeFloat", "OpExtInstImport"}) {
    EXPECT_EQ(output.only(opcode).result, input.only(opcode).result) << opcode;
  }
}

TEST(Ids, NoNumberComesToMeanSomethingElse) {
  const Spirv input = Spirv::compiled("loop");
  const Spirv output = input.optimized();
  ASSERT_GT(output.count("OpPhi"), 0);
  for (const Instruction& phi : output.all("OpPhi")) EXPECT_GE(std::stoul(phi.result.substr(1)), input.id_bound());
}

TEST(Ids, CompactingLeavesNoGap) {
  const Spirv input = Spirv::compiled("resources");
  const Spirv sparse = input.optimized();
  ASSERT_GT(sparse.id_bound(), count_results(sparse) + 1);
  for (const Spirv& compact :
       {input.optimized({.transformations = {"compact-ids"}}), sparse.optimized(just("compact-ids"))}) {
    EXPECT_EQ(compact.id_bound(), count_results(compact) + 1);
    EXPECT_EQ(compact.words().size(), sparse.words().size());
  }
}

TEST(Output, IsTheSameOnEveryRun) {
  const Spirv input = Spirv::compiled("calls_with_lines");
  EXPECT_EQ(input.optimized().words(), input.optimized().words());
}

TEST(Preamble, AnUnusedCapabilityAndImportStay) {
  const Spirv output = library("None", "OpCapability Float64 %glsl = OpExtInstImport \"GLSL.std.450\"").optimized();
  EXPECT_EQ(output.count("OpCapability"), 3);
  EXPECT_THAT(output.only("OpExtInstImport").operands, ElementsAre("GLSL.std.450"));
}

TEST(Preamble, AnUnknownExtensionStaysAndStopsNothing) {
  const Spirv output = library("None", "OpExtension \"SPV_EXAMPLE_unheard_of\"").optimized();
  EXPECT_THAT(output.only("OpExtension").operands, ElementsAre("SPV_EXAMPLE_unheard_of"));
  EXPECT_EQ(output.count("OpLoad"), 0);
}

TEST(Calls, AllAreInlined) {
  const Spirv output = Spirv::compiled("calls").optimized();
  EXPECT_EQ(output.count("OpFunctionCall"), 0);
  EXPECT_EQ(output.count("OpFunction"), 1);
}

TEST(Calls, ADontInlineFunctionIsCalledAndOptimized) {
  const Spirv output = library("DontInline").optimized();
  const std::string helper = output.id_named("helper");
  EXPECT_THAT(output.definition(helper).operands, Contains("DontInline"));
  EXPECT_THAT(output.all("OpFunctionCall").front().operands, Contains(helper));
  EXPECT_EQ(output.count("OpLoad"), 0);
}

TEST(Loops, ALongOneWithoutTheUnrollHintStaysALoop) {
  EXPECT_EQ(Spirv::compiled("loop").optimized().count("OpLoopMerge"), 1);
}

TEST(Linkage, ExportsAndTheImportsThatTheyNeedStay) {
  const Spirv output = library("None").optimized();
  EXPECT_THAT(output.names(), UnorderedElementsAre("exported", "table", "needed"));
  EXPECT_THAT(output.decorations(output.id_named("exported")), ElementsAre("LinkageAttributes exported Export"));
  EXPECT_THAT(output.decorations(output.id_named("needed")), ElementsAre("LinkageAttributes needed Import"));
}

TEST(Linkage, AnExportIsOptimized) {
  const Spirv output = library("None").optimized();
  EXPECT_THAT(output.only("OpFunctionCall").operands, Contains(output.only("OpNot").result));
  EXPECT_EQ(output.count("OpLoad"), 0);
}

const char* const grouped = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint Fragment %main "main" %color
  OpExecutionMode %main OriginUpperLeft
  OpName %used "used"
  OpName %unused "unused"
  OpName %Block "Block"
  OpDecorate %color Location 0
  OpDecorate %Block Block
  OpDecorate %used Binding 0
  OpDecorate %unused Binding 1
  OpDecorate %set DescriptorSet 2
  %set = OpDecorationGroup
  OpDecorate %first Offset 0
  %first = OpDecorationGroup
  OpDecorate %exact NoContraction
  %exact = OpDecorationGroup
  OpGroupDecorate %set %used %unused
  OpGroupMemberDecorate %first %Block 0
  OpGroupDecorate %exact %again %dead
  %void = OpTypeVoid
  %float = OpTypeFloat 32
  %int = OpTypeInt 32 1
  %zero = OpConstant %int 0
  %action = OpTypeFunction %void
  %Block = OpTypeStruct %float
  %block_pointer = OpTypePointer Uniform %Block
  %member_pointer = OpTypePointer Uniform %float
  %out = OpTypePointer Output %float
  %used = OpVariable %block_pointer Uniform
  %unused = OpVariable %block_pointer Uniform
  %color = OpVariable %out Output
  %main = OpFunction %void None %action
  %entry = OpLabel
  %member = OpAccessChain %member_pointer %used %zero
  %x = OpLoad %float %member
  %square = OpFMul %float %x %x
  %again = OpFMul %float %x %x
  %dead = OpFSub %float %x %square
  %sum = OpFAdd %float %square %again
  OpStore %color %sum
  OpReturn
  OpFunctionEnd
)";

TEST(DecorationGroups, ReachWhatSurvives) {
  const Spirv output = Spirv::assembled(grouped).optimized();
  EXPECT_THAT(output.decorations(output.id_named("used")), UnorderedElementsAre("DescriptorSet 2", "Binding 0"));
  EXPECT_THAT(output.decorations(output.id_named("Block")), UnorderedElementsAre("Block", "0 Offset 0"));
  EXPECT_THAT(output.decorations(output.only("OpFMul").result), ElementsAre("NoContraction"));
}

TEST(DecorationGroups, KeepNothingAlive) {
  const Spirv output = Spirv::assembled(grouped).optimized();
  EXPECT_THAT(output.names(), Not(Contains("unused")));
  EXPECT_EQ(output.count("OpFSub"), 0);
}

}  // namespace
}  // namespace hone::contract
