// --specialize, as a conversion and on the command line.
#include "cli/process.h"
#include "specialize/values.h"

namespace hone::contract {
namespace {

using ::testing::HasSubstr;

Options specializing(const std::vector<std::string>& assignments, Preset preset = Preset::None) {
  Options options{.preset = preset};
  for (const std::string& assignment : assignments) options.conversions.push_back("specialize=" + assignment);
  return options;
}

std::string refusal_of(const std::string& shader, const std::vector<std::string>& assignments) {
  return Context().optimize(Spirv::compiled(shader).words(), specializing(assignments)).error;
}

TEST(SpecializeFlag, FixesThoseConstantsAlone) {
  const Spirv module = Spirv::compiled("material").optimized(specializing({"0=false", "TONE_MAP=2"}));
  EXPECT_EQ(open_constants(module), 2);
  EXPECT_EQ(module.count("OpImageSampleImplicitLod"), 0);
  EXPECT_EQ(module.count("OpFDiv"), 0);
  EXPECT_EQ(module.count("OpFunctionCall"), 1) << "nothing else is optimized";
}

TEST(SpecializeFlag, WithOptimizingUnrolls) {
  const Spirv module = Spirv::compiled("material");
  EXPECT_EQ(module.optimized(specializing({"LIGHT_COUNT=1"}, Preset::Performance)).count("OpSLessThan"), 0);
  EXPECT_EQ(module.optimized(specializing({"HAS_TEXTURE=1"}, Preset::Performance)).count("OpSLessThan"), 1);
}

TEST(SpecializeFlag, ANameReachesEveryConstantWithItsId) {
  const Spirv tiles = Spirv::compiled("tiles").optimized(specializing({"THREADS=8", "ROWS=3"}));
  EXPECT_EQ(number_of(tiles, tiles.only("OpConstantComposite").operands[1]), "8");
  EXPECT_EQ(number_of(tiles, tiles.only("OpTypeArray").operands[1]), "12");
}

TEST(SpecializeFlag, ErrorsNameTheConstant) {
  EXPECT_THAT(refusal_of("material", {"9=1"}), HasSubstr("no specialization constant has the id 9"));
  EXPECT_THAT(refusal_of("material", {"albedo=1"}), HasSubstr("no specialization constant is named 'albedo'"));
  EXPECT_THAT(refusal_of("material", {"1=1", "LIGHT_COUNT=2"}), HasSubstr("already fixed"));
  EXPECT_EQ(refusal_of("material", {"HAS_TEXTURE=2"}), "--specialize HAS_TEXTURE=2: '2' does not fit a boolean");
  EXPECT_EQ(refusal_of("material", {"2=-1"}), "--specialize 2=-1: '-1' does not fit an unsigned integer of 32 bits");
  EXPECT_THAT(refusal_of("material", {"3=1e60"}), HasSubstr("does not fit a float of 32 bits"));
  EXPECT_THAT(refusal_of("material", {"1=010"}), HasSubstr("leading 0"));
  EXPECT_THAT(refusal_of("tiles", {"BIAS=32768"}), HasSubstr("does not fit a signed integer of 16 bits"));
  for (const char* malformed : {"", "1", "1=", "=1"})
    EXPECT_THAT(refusal_of("material", {malformed}), HasSubstr("takes ID=VALUE or NAME=VALUE"));
}

TEST(SpecializeFlag, AnEmptyArrayIsAnErrorOnlyWhereItIsUsed) {
  EXPECT_THAT(refusal_of("tiles", {"ROWS=0"}), HasSubstr("has no elements"));
  EXPECT_EQ(refusal_of("tiles", {"ROWS=-1"}), "");
}

TEST(SpecializeFlag, ANameMustMeanOneId) {
  const Spirv twins = Spirv::assembled(R"(
    OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
    OpName %a "k" OpName %b "k" OpDecorate %a SpecId 1 OpDecorate %b SpecId 2
    %bool = OpTypeBool %a = OpSpecConstantTrue %bool %b = OpSpecConstantTrue %bool)");
  EXPECT_THAT(Context().optimize(twins.words(), specializing({"k=true"})).error,
              HasSubstr("'k' names both id 1 and id 2"));
}

TEST(SpecializeFlag, TypesThatBecomeEqualAreDeclaredOnce) {
  if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "needs SPV_KHR_cooperative_matrix";
  const Spirv matrices = Spirv::assembled(R"(
    OpCapability Shader OpCapability Linkage OpCapability CooperativeMatrixKHR OpCapability VulkanMemoryModel
    OpExtension "SPV_KHR_cooperative_matrix" OpExtension "SPV_KHR_vulkan_memory_model"
    OpMemoryModel Logical Vulkan
    OpDecorate %k SpecId 0
    %float = OpTypeFloat 32 %uint = OpTypeInt 32 0
    %two = OpConstant %uint 2 %subgroup = OpConstant %uint 3 %eight = OpConstant %uint 8
    %k = OpSpecConstant %uint 8 %twice = OpSpecConstantOp %uint IMul %k %two
    %fixed = OpTypeCooperativeMatrixKHR %float %subgroup %eight %eight %two
    %open = OpTypeCooperativeMatrixKHR %float %subgroup %eight %twice %two)");
  const auto count_with = [&](const std::string& value) {
    Options options = converting("set-spec-const-default-value=0:" + value);
    options.conversions.insert(options.conversions.end(), {"freeze-spec-const", "fold-spec-const-op-composite"});
    return matrices.optimized(options).count("OpTypeCooperativeMatrixKHR");
  };
  EXPECT_EQ(count_with("4"), 1);
  EXPECT_EQ(count_with("8"), 2);
}

TEST(SpecializeFlag, TypesWhoseSizesAreMergedLaterAreDeclaredOnce) {
  if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "needs SPV_KHR_cooperative_matrix";
  const auto matrices = [](const std::string& name) {
    return Spirv::assembled(R"(
      OpCapability Shader OpCapability Linkage OpCapability CooperativeMatrixKHR OpCapability VulkanMemoryModel
      OpExtension "SPV_KHR_cooperative_matrix" OpExtension "SPV_KHR_vulkan_memory_model"
      OpMemoryModel Logical Vulkan )" +
                            name + R"(
      %float = OpTypeFloat 32 %uint = OpTypeInt 32 0
      %two = OpConstant %uint 2 %subgroup = OpConstant %uint 3 %eight = OpConstant %uint 8
      %frozen = OpConstant %uint 8
      %a = OpTypeCooperativeMatrixKHR %float %subgroup %eight %eight %two
      %b = OpTypeCooperativeMatrixKHR %float %subgroup %eight %frozen %two)");
  };
  const Spirv unified = matrices("OpName %frozen \"k\"").optimized(converting("unify-const"));
  EXPECT_EQ(unified.count("OpTypeCooperativeMatrixKHR"), 1);
  const Spirv reread = matrices("").optimized(converting("flatten-decorations"));
  EXPECT_EQ(reread.count("OpTypeCooperativeMatrixKHR"), 1);
}

TEST(SpecializeFlag, WorksOnTheCommandLineWithItsCheck) {
  const hone::testing::Sandbox folder;
  folder.copy(HONE_SHADERS "/material.spv", "in.spv");
  const auto done = folder.run(HONE_PROGRAM, {"--strip-debug", "-O", "--specialize", "LIGHT_COUNT=2", "--check",
                                              "--specialize=0=false", "in.spv", "-o", "out.spv"});
  EXPECT_EQ(done.status, 0);
  EXPECT_THAT(done.err, ::testing::Not(HasSubstr("warning")));
  EXPECT_EQ(open_constants(Spirv(hone::testing::to_words(folder.read("out.spv")))), 2);

  const auto refused = folder.run(HONE_PROGRAM, {"--specialize", "LIGHTS=2", "in.spv", "-o", "none.spv"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("'LIGHTS'"));
  EXPECT_THAT(folder.list(), ::testing::ElementsAre("in.spv", "out.spv"));
}

}  // namespace
}  // namespace hone::contract
