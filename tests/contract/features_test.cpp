// What the text form cannot show of the conversions between features: warnings, and blocks that nothing reaches.
#include <gmock/gmock.h>

#include "contract/spirv.h"

namespace hone::contract {
namespace {

// The first words of OpFNegate and OpDPdx.
constexpr uint32_t negate = 4U << 16 | 127;
constexpr uint32_t derivative = 4U << 16 | 207;

/// A shader with a derivative, after the lines that declare its entry points.
std::vector<uint32_t> with_derivative(const std::string& entry_points) {
  // The validator refuses the instruction in most stages, so the module is assembled with a stand-in.
  std::vector<uint32_t> words =
      Spirv::assembled("OpCapability Shader\nOpMemoryModel Logical GLSL450\n" + entry_points + R"(
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %float = OpTypeFloat 32
    %pointer = OpTypePointer Function %float
    %one = OpConstant %float 1
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %local = OpVariable %pointer Function
    %slope = OpFNegate %float %one
    OpStore %local %slope
    OpReturn
    OpFunctionEnd)")
          .words();
  std::replace(words.begin(), words.end(), negate, derivative);
  return words;
}

constexpr const char* vertex_entry = "OpEntryPoint Vertex %main \"vertex\"\n";
constexpr const char* fragment_entry =
    "OpEntryPoint Fragment %main \"fragment\"\nOpExecutionMode %main OriginUpperLeft\n";

TEST(ReplaceInvalidOpcode, PutsAConstantForADerivativeInAVertexShader) {
  const Result result = Context().optimize(with_derivative(vertex_entry), converting("replace-invalid-opcode"));
  ASSERT_TRUE(result.ok()) << result.error;
  EXPECT_THAT(result.warnings, testing::ElementsAre(testing::HasSubstr("OpDPdx was removed")));
  EXPECT_THAT(result.words, testing::Contains(0xDEADBEEF));
  EXPECT_THAT(result.words, testing::Not(testing::Contains(derivative)));
}

TEST(ReplaceInvalidOpcode, LeavesAFragmentShaderAlone) {
  const Result result = Context().optimize(with_derivative(fragment_entry), converting("replace-invalid-opcode"));
  EXPECT_THAT(result.warnings, testing::IsEmpty());
  EXPECT_THAT(result.words, testing::Contains(derivative));
}

TEST(ReplaceInvalidOpcode, LeavesAModuleOfSeveralStagesAlone) {
  const std::string both = std::string(vertex_entry) +
                           "OpEntryPoint GLCompute %main \"compute\"\n"
                           "OpDecorate %size BuiltIn WorkgroupSize\n%uint = OpTypeInt 32 0\n%uvec3 = OpTypeVector "
                           "%uint 3\n%1 = OpConstant %uint 1\n%size = OpConstantComposite %uvec3 %1 %1 %1\n";
  const Result result = Context().optimize(with_derivative(both), converting("replace-invalid-opcode"));
  EXPECT_THAT(result.warnings, testing::IsEmpty());
  EXPECT_THAT(result.words, testing::Contains(derivative));
}

Spirv with_physical_pointers() {
  return Spirv::assembled(R"(
    OpCapability Shader
    OpCapability PhysicalStorageBufferAddresses
    OpExtension "SPV_KHR_physical_storage_buffer"
    OpMemoryModel PhysicalStorageBuffer64 GLSL450
    OpEntryPoint Vertex %main "main"
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature
    %entry = OpLabel
    OpReturn
    OpFunctionEnd)");
}

TEST(UpgradeMemoryModel, TakesPhysicalPointersFromVersion13) {
  const Spirv output = with_physical_pointers().optimized(converting("upgrade-memory-model"));
  EXPECT_EQ(output.only("OpMemoryModel").operands[1], "Vulkan");
}

TEST(UpgradeMemoryModel, LeavesAnOlderModuleWithPhysicalPointersAndSaysWhy) {
  constexpr uint32_t version_1_0 = 0x10000;
  std::vector<uint32_t> words = with_physical_pointers().words();
  words[1] = version_1_0;
  const Result result = Context().optimize(words, converting("upgrade-memory-model"));
  ASSERT_TRUE(result.ok()) << result.error;
  EXPECT_THAT(result.warnings, testing::ElementsAre(testing::HasSubstr("needs SPIR-V 1.3")));
  EXPECT_EQ(result.words[1], version_1_0);
  EXPECT_EQ(Spirv(result.words).only("OpMemoryModel").operands[1], "GLSL450");
}

TEST(GraphicsRobustAccess, ClampsWhatItCanBesideUntypedPointersAndNamesTheRest) {
  const Spirv typed = Spirv::assembled(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpName %data "data"
    OpDecorate %Row ArrayStride 16
    OpDecorate %Data Block
    OpMemberDecorate %Data 0 Offset 0
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %ivec4 = OpTypeVector %int 4
    %Row = OpTypeRuntimeArray %ivec4
    %Data = OpTypeStruct %Row
    %data_pointer = OpTypePointer StorageBuffer %Data
    %int_pointer = OpTypePointer StorageBuffer %int
    %own_pointer = OpTypePointer Private %ivec4
    %own_int_pointer = OpTypePointer Private %int
    %zero = OpConstant %int 0
    %i = OpSpecConstant %int 9
    %data = OpVariable %data_pointer StorageBuffer
    %own = OpVariable %own_pointer Private
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %p = OpAccessChain %own_int_pointer %own %i
    %x = OpLoad %int %p
    %q = OpAccessChain %int_pointer %data %zero %i %i
    OpStore %q %x
    OpReturn
    OpFunctionEnd)");
  // Words only from here on: an older validator does not know untyped pointers.
  const Result untyped = Context().optimize(typed.words(), converting("convert-to-untyped"));
  const Result result = Context().optimize(untyped.words, converting("graphics-robust-access"));
  ASSERT_TRUE(result.ok()) << result.error;
  EXPECT_THAT(result.warnings, testing::ElementsAre(testing::HasSubstr("cannot bound the accesses to 'data'")));
  // One for each vector, and none for the runtime array.
  constexpr uint32_t extended_with_three_operands = 8U << 16 | 12;
  EXPECT_EQ(std::ranges::count(result.words, extended_with_three_operands), 2);
}

TEST(Workaround1209, ReturnsFromAMergeThatNothingReaches) {
  const Spirv input = Spirv::assembled(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main"
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %bool = OpTypeBool
    %c = OpSpecConstantTrue %bool
    %main = OpFunction %void None %signature
    %entry = OpLabel
    OpBranch %head
    %head = OpLabel
    OpLoopMerge %done %next None
    OpBranch %body
    %body = OpLabel
    OpSelectionMerge %never None
    OpBranchConditional %c %leave %stay
    %leave = OpLabel
    OpBranch %done
    %stay = OpLabel
    OpBranch %next
    %never = OpLabel
    OpUnreachable
    %next = OpLabel
    OpBranch %head
    %done = OpLabel
    OpReturn
    OpFunctionEnd)");
  const Spirv output = input.optimized(converting("workaround-1209"));
  EXPECT_EQ(output.count("OpUnreachable"), 0);
  EXPECT_EQ(output.count("OpReturn"), 2);
}

TEST(ConvertToUntyped, LeavesNoUntypedVariableInDebugInformation) {
  if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "This needs a validator that knows untyped pointers.";
  const Spirv output = Spirv::compiled("resources_with_debug_info").optimized(converting("convert-to-untyped"));
  EXPECT_GT(output.count("OpUntypedVariableKHR"), 0);
  EXPECT_GT(output.count("DebugGlobalVariable"), output.count("OpUntypedVariableKHR"));
}

}  // namespace
}  // namespace hone::contract
