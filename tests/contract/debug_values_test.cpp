// What a debugger is told about variables, and what the conversions that strip or repair debug information leave.
#include <gmock/gmock.h>

#include "contract/spirv.h"

namespace hone::contract {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

std::string spelled(const Spirv& module, const std::string& id) {
  const Instruction& definition = module.definition(id);
  if (definition.opcode == "OpUndef" || definition.opcode == "DebugInfoNone") return "lost";
  const bool is_literal = definition.opcode == "OpConstant" || definition.opcode == "OpString";
  return is_literal ? definition.operands.back() : definition.opcode;
}

/// Each DebugValue of a variable, such as "[1]=OpFAdd". A star marks a pointer to the value.
std::vector<std::string> values_of(const Spirv& module, const std::string& name) {
  std::vector<std::string> found;
  for (const Instruction& debug : module.all("DebugValue")) {
    if (spelled(module, module.definition(debug.operands[0]).operands[0]) != name) continue;
    std::string& text = found.emplace_back();
    for (size_t i = 3; i < debug.operands.size(); ++i) text += '[' + spelled(module, debug.operands[i]) + ']';
    text += module.definition(debug.operands[2]).operands.empty() ? "=" : "=*";
    text += spelled(module, debug.operands[1]);
  }
  return found;
}

class DebugValues : public testing::Test {
 protected:
  void SetUp() override {
    if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "This needs the debug information of glslang 16.6.";
  }

  static Spirv input() { return Spirv::compiled("values_with_debug_info"); }
  static std::vector<std::string> values(const std::string& name) { return values_of(input().optimized(), name); }
};

TEST_F(DebugValues, FollowStoresAndPhis) { EXPECT_THAT(values("sum"), ElementsAre("=0.5", "=OpPhi", "=Sin")); }

TEST_F(DebugValues, NameTheMemberThatIsStored) { EXPECT_THAT(values("light"), ElementsAre("[0]=Cos", "[1][1]=Log")); }

TEST_F(DebugValues, NameTheComponentsOfAVectorThatIsNeverBuilt) {
  EXPECT_THAT(values("pair"), UnorderedElementsAre("[0]=Floor", "[1]=Ceil"));
}

TEST_F(DebugValues, DescribeAPrivateVariable) { EXPECT_THAT(values("gain"), ElementsAre("=Sqrt")); }

TEST_F(DebugValues, DescribeInlinedParameters) {
  EXPECT_THAT(values("changed"), ElementsAre("=Fract", "=Exp"));
  EXPECT_THAT(values("by_value"), ElementsAre("=OpPhi"));
}

TEST_F(DebugValues, LieInTheScopeOfTheirCall) {
  const Spirv output = input().optimized();
  std::vector<size_t> scope_operands;
  Instruction scope;
  for (const Instruction& instruction : output.instructions()) {
    if (instruction.opcode == "DebugScope") scope = instruction;
    if (instruction.opcode == "DebugValue" &&
        spelled(output, output.definition(instruction.operands[0]).operands[0]) == "changed")
      scope_operands.push_back(scope.operands.size());
  }
  EXPECT_THAT(scope_operands, ElementsAre(2, 2));
}

TEST_F(DebugValues, GiveATableItsConstant) { EXPECT_THAT(values("table"), Contains("=OpConstantComposite")); }

TEST_F(DebugValues, SayThatAValueIsLostWhenItsAssignmentGoes) {
  EXPECT_THAT(values("outdated"), ElementsAre("=Round", "=lost"));
}

TEST_F(DebugValues, KeepNothingAlive) {
  EXPECT_THAT(values("unused"), IsEmpty());
  EXPECT_EQ(input().optimized().count("Tan"), 0);
}

TEST_F(DebugValues, PointToThePiecesOfASplitVariableAndSurviveASecondRun) {
  const Spirv split = input().optimized(just("scalar-replacement"));
  EXPECT_THAT(values_of(split, "light"), UnorderedElementsAre("[0]=*OpVariable", "[1]=*OpVariable"));
  EXPECT_THAT(values_of(split.optimized(), "light"), ElementsAre("[0]=Cos", "[1][1]=Log"));
}

TEST_F(DebugValues, GoUnderEitherStripInEitherOrder) {
  const Options debug = just("strip-debug");
  const Options nonsemantic = converting("strip-nonsemantic");
  const Options both = {
      .preset = Preset::None, .transformations = debug.transformations, .conversions = nonsemantic.conversions};
  const Spirv optimized = input().optimized();
  for (const Spirv& output : {optimized.optimized(debug).optimized(nonsemantic),
                              optimized.optimized(nonsemantic).optimized(debug), optimized.optimized(both)}) {
    EXPECT_EQ(output.count("DebugValue") + output.count("OpString") + output.count("OpExtension"), 0);
  }
}

/// As from clang: the parameter is stored before it is declared.
const char* const kernel_with_variables = R"(
  OpCapability Addresses
  OpCapability Kernel
  %debug = OpExtInstImport "OpenCL.DebugInfo.100"
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %main "main"
  %text = OpString "kernel.cl"
  %x_name = OpString "x"
  %s_name = OpString "s"
  %void = OpTypeVoid
  %uint = OpTypeInt 32 0
  %one = OpConstant %uint 1
  %bits = OpConstant %uint 32
  %pair = OpTypeStruct %uint %uint
  %global = OpTypePointer CrossWorkgroup %uint
  %local = OpTypePointer Function %uint
  %local_pair = OpTypePointer Function %pair
  %main_type = OpTypeFunction %void %global %uint
  %source = OpExtInst %void %debug DebugSource %text
  %unit = OpExtInst %void %debug DebugCompilationUnit 1 4 %source OpenCL_C
  %number = OpExtInst %void %debug DebugTypeBasic %text %bits Unsigned
  %type = OpExtInst %void %debug DebugTypeFunction None %void
  %in_main = OpExtInst %void %debug DebugFunction %text %type %source 5 1 %unit %text None 5 %main
  %x_info = OpExtInst %void %debug DebugLocalVariable %x_name %number %source 5 1 %in_main None 2
  %s_info = OpExtInst %void %debug DebugLocalVariable %s_name %number %source 6 1 %in_main None
  %plain = OpExtInst %void %debug DebugExpression

  %main = OpFunction %void None %main_type
  %data = OpFunctionParameter %global
  %argument = OpFunctionParameter %uint
  %entry = OpLabel
  %x = OpVariable %local Function
  %s = OpVariable %local_pair Function
  %scope = OpExtInst %void %debug DebugScope %in_main
  OpStore %x %argument
  %x_declared = OpExtInst %void %debug DebugDeclare %x_info %x %plain
  %s_declared = OpExtInst %void %debug DebugDeclare %s_info %s %plain
  %loaded = OpLoad %uint %x
  %flipped = OpNot %uint %loaded
  %second = OpInBoundsAccessChain %local %s %one
  OpStore %second %flipped
  %again = OpLoad %uint %second
  OpStore %data %again
  OpReturn
  OpFunctionEnd
)";

TEST(OpenClDebugValues, FollowStoresAndAreNotRepeated) {
  const Spirv output = Spirv::assembled(kernel_with_variables).optimized();
  EXPECT_THAT(values_of(output, "x"), ElementsAre("=OpFunctionParameter"));
  EXPECT_THAT(values_of(output, "s"), ElementsAre("[1]=OpNot"));
}

TEST(OpenClDebugValues, PointToThePiecesOfASplitVariable) {
  const Spirv output = Spirv::assembled(kernel_with_variables).optimized(just("scalar-replacement"));
  EXPECT_THAT(values_of(output, "s"), ElementsAre("[1]=*OpVariable"));
  EXPECT_THAT(output.only("DebugOperation").operands, ElementsAre("Deref"));
}

TEST(OpenClDebugValues, DoNotDoubleWithEachLevelOfCallsThatFoldAway) {
  constexpr int levels = 40;
  std::string text = kernel_with_variables;
  text.insert(text.find("OpStore %data"), "%top = OpFunctionCall %void %f0 %data %argument\n");
  for (int level = 0; level <= levels; ++level) {
    const auto own = [&](const char* name) { return name + std::to_string(level); };
    text += own("%f") + " = OpFunction %void None %main_type\n" + own("%p") + " = OpFunctionParameter %global\n" +
            own("%a") + " = OpFunctionParameter %uint\n" + own("%b") + " = OpLabel\n" + own("%v") +
            " = OpExtInst %void %debug DebugValue %s_info " + own("%a") + " %plain\n";
    for (const char* call : {"%c", "%d"}) {
      if (level < levels)
        text += own(call) + " = OpFunctionCall %void %f" + std::to_string(level + 1) + own(" %p") + own(" %a") + '\n';
    }
    text += "OpReturn\nOpFunctionEnd\n";
  }
  const Spirv output = Spirv::assembled(text).optimized();
  EXPECT_EQ(output.count("OpFunction"), 1);
  EXPECT_THAT(values_of(output, "x"), ElementsAre("=OpFunctionParameter"));
}

TEST(StripNonSemantic, LeavesTheOpenClSet) {
  const Spirv input = Spirv::assembled(kernel_with_variables);
  EXPECT_EQ(input.optimized(converting("strip-nonsemantic")).count("DebugDeclare"), 2);
}

const char* const shader_with_reflection = R"(
  OpCapability Shader
  OpExtension "SPV_GOOGLE_decorate_string"
  OpExtension "SPV_GOOGLE_hlsl_functionality1"
  OpExtension "SPV_GOOGLE_user_type"
  OpExtension "SPV_KHR_non_semantic_info"
  %printf = OpExtInstImport "NonSemantic.DebugPrintf"
  OpMemoryModel Logical GLSL450
  OpEntryPoint Fragment %main "main" %out
  OpExecutionMode %main OriginUpperLeft
  %format = OpString "here"
  OpName %out "out"
  OpDecorate %out Location 0
  OpDecorateString %out UserSemantic "SV_Target"
  OpDecorate %block BufferBlock
  OpMemberDecorate %block 0 Offset 0
  OpMemberDecorateString %block 0 UserSemantic "X"
  OpDecorateString %buffer UserTypeGOOGLE "rwstructuredbuffer"
  OpDecorateId %buffer CounterBuffer %counter
  OpDecorate %buffer DescriptorSet 0
  OpDecorate %buffer Binding 0
  OpDecorate %counter DescriptorSet 0
  OpDecorate %counter Binding 1
  %void = OpTypeVoid
  %float = OpTypeFloat 32
  %block = OpTypeStruct %float
  %block_pointer = OpTypePointer Uniform %block
  %counter = OpVariable %block_pointer Uniform
  %buffer = OpVariable %block_pointer Uniform
  %out_pointer = OpTypePointer Output %float
  %out = OpVariable %out_pointer Output
  %main_type = OpTypeFunction %void
  %main = OpFunction %void None %main_type
  %entry = OpLabel
  %printed = OpExtInst %void %printf 1 %format
  OpReturn
  OpFunctionEnd
)";

TEST(StripNonSemantic, RemovesPrintfAndReflectionWithTheirExtensions) {
  const Spirv input = Spirv::assembled(shader_with_reflection);
  for (const char* flag : {"--strip-nonsemantic", "--strip-reflect"}) {
    Options options{.preset = Preset::None};
    ASSERT_EQ(add_flag(options, flag), std::nullopt);
    const Spirv output = input.optimized(options);
    for (const char* gone :
         {"OpExtension", "OpExtInstImport", "OpDecorateString", "OpMemberDecorateString", "OpDecorateId"})
      EXPECT_EQ(output.count(gone), 0) << gone;
    for (const char* kept : {"OpString", "OpName", "OpDecorate", "OpMemberDecorate", "OpVariable"})
      EXPECT_EQ(output.count(kept), input.count(kept)) << kept;
  }
}

TEST(DebugPrintf, OutlastsOptimizingAndStrippingDebugInformation) {
  const Spirv output = Spirv::assembled(shader_with_reflection).optimized({.transformations = {"strip-debug"}});
  EXPECT_EQ(output.count("OpString"), 1);
  EXPECT_EQ(output.count("OpExtInstImport"), 1);
  EXPECT_EQ(output.count("OpExtension"), 4);
}

/// The description of `unused` comes before the constant. The types name each other if `is_cyclic`.
std::string with_forward_references(bool is_cyclic) {
  return std::string(R"(
    OpCapability Shader
    OpExtension "SPV_KHR_non_semantic_info"
    OpExtension "SPV_KHR_relaxed_extended_instruction"
    %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %text = OpString "text"
    %void = OpTypeVoid
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
    %main_type = OpTypeFunction %void
    %source = OpExtInst %void %debug DebugSource %text
    %unit = OpExtInst %void %debug DebugCompilationUnit %one %one %source %one
    %number = OpExtInst %void %debug DebugTypeBasic %text %one %one %one
    %info = OpExtInstWithForwardRefsKHR %void %debug DebugGlobalVariable %text %number %source %one %one %unit %text %unused %one
    %unused = OpSpecConstant %uint 2
  )") +
         (is_cyclic ? R"(
    %class = OpExtInstWithForwardRefsKHR %void %debug DebugTypeComposite %text %one %source %one %one %unit %text %one %one %method
    %type = OpExtInst %void %debug DebugTypeFunction %one %void %class
    %method = OpExtInst %void %debug DebugFunction %text %type %source %one %one %class %text %one %one
  )"
                    : "") +
         R"(
    %main = OpFunction %void None %main_type
    %entry = OpLabel
    OpReturn
    OpFunctionEnd
  )";
}

class ForwardReferences : public testing::Test {
 protected:
  void SetUp() override {
    if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "This needs SPV_KHR_relaxed_extended_instruction.";
  }
};

TEST_F(ForwardReferences, KeepNothingAliveAndChangeTheirOpcodeWhenLost) {
  const Spirv output = Spirv::assembled(with_forward_references(true)).optimized();
  EXPECT_EQ(output.count("OpSpecConstant"), 0);
  EXPECT_EQ(output.count("DebugGlobalVariable"), 1);
}

TEST_F(ForwardReferences, HaveTheirExtensionOnlyWhileThereAreAny) {
  const Options fix = {.conversions = {"fix-opextinst-opcodes"}};
  EXPECT_EQ(Spirv::assembled(with_forward_references(true)).optimized(fix).count("OpExtension"), 2);
  EXPECT_EQ(Spirv::assembled(with_forward_references(false)).optimized(fix).count("OpExtension"), 1);
}

TEST_F(ForwardReferences, AreRepairedWhereAFrontEndWroteThePlainOpcode) {
  // From the valid module: every OpExtInstWithForwardRefsKHR becomes an OpExtInst.
  constexpr uint32_t plain = 12;
  constexpr uint32_t with_references = 4433;
  const Spirv valid = Spirv::assembled(with_forward_references(true));
  std::vector<uint32_t> words = valid.words();
  for (size_t at = 5; at < words.size(); at += words[at] >> 16) {
    if ((words[at] & 0xFFFF) == with_references) words[at] += plain - with_references;
  }
  const Options fix = converting("fix-opextinst-opcodes");
  ASSERT_NE(words, valid.words());
  EXPECT_EQ(Context().optimize(words, fix).words, valid.words());
}

}  // namespace
}  // namespace hone::contract
