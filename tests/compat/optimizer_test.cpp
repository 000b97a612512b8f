// hone's libSPIRV-Tools-opt, called through SPIRV-Tools' own headers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <spirv-tools/optimizer.hpp>
#include <sstream>

#include "hone/hone.h"
#include "samples/samples.h"

// The public headers only declare it.
struct spvtools::opt::DescriptorSetAndBinding {
  uint32_t descriptor_set;
  uint32_t binding;
};

namespace spvtools {
namespace {

using hone::samples::Binary;
using hone::samples::disassemble;
using hone::samples::example_shader;
using hone::samples::fragment_shader;
using hone::samples::shader_with_unused_interface;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

Binary by_hone(const Binary& input, const std::vector<std::string>& flags) {
  hone::Options options{.preset = hone::Preset::None};
  for (const std::string& flag : flags) EXPECT_EQ(hone::add_flag(options, flag), std::nullopt);
  return hone::Context().optimize(input, options).words;
}

/// hone has no objection to it, but Vulkan has: the vector is aligned like a scalar.
Binary shader_with_scalar_layout() {
  return fragment_shader(R"(
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpMemberDecorate %block 1 Offset 4
    OpDecorate %uniforms DescriptorSet 0
    OpDecorate %uniforms Binding 0
  )",
                         R"(
    %vec4 = OpTypeVector %float 4
    %block = OpTypeStruct %float %vec4
    %block_pointer = OpTypePointer Uniform %block
    %uniforms = OpVariable %block_pointer Uniform
  )");
}

class Compat : public ::testing::Test {
 protected:
  Compat() {
    optimizer.SetMessageConsumer([this](spv_message_level_t level, const char*, const spv_position_t&,
                                        const char* text) { (level == SPV_MSG_ERROR ? errors : warnings) += text; });
  }

  /// In place, as most callers do it.
  template <class... Options>
  bool run(Binary input, const Options&... options) {
    words = std::move(input);
    return optimizer.Run(words.data(), words.size(), &words, options...);
  }

  std::string text() const { return disassemble(words); }

  Optimizer optimizer{SPV_ENV_VULKAN_1_0};
  Binary words;
  std::string errors;
  std::string warnings;
};

TEST_F(Compat, PresetsAreHones) {
  optimizer.RegisterPerformancePasses();
  ASSERT_TRUE(run(example_shader())) << errors;
  EXPECT_EQ(words, by_hone(example_shader(), {"-O"}));
  EXPECT_LT(words.size(), example_shader().size());

  optimizer.RegisterPass(CreateStripDebugInfoPass()).RegisterLegalizationPasses().RegisterSizePasses();
  EXPECT_THAT(optimizer.GetPassNames(),
              ElementsAre(::testing::StrEq("strip-debug"), ::testing::StrEq("legalize-hlsl"), ::testing::StrEq("Os")));
  ASSERT_TRUE(run(example_shader())) << errors;
  EXPECT_EQ(words, by_hone(example_shader(), {"--strip-debug", "--legalize-hlsl", "-Os"}));
}

TEST_F(Compat, ARunUsesUpThePasses) {
  optimizer.RegisterPerformancePasses();
  ASSERT_TRUE(run(example_shader()));
  ASSERT_TRUE(run(example_shader()));
  EXPECT_EQ(words, example_shader());
}

TEST_F(Compat, TakesFlagsAndSaysWhyNot) {
  ASSERT_TRUE(optimizer.RegisterPassesFromFlags({"--ssa-rewrite", "--scalar-replacement=100"}));
  EXPECT_FALSE(optimizer.RegisterPassFromFlag("ccp"));
  EXPECT_THAT(errors, HasSubstr("'ccp' is not a flag"));
  EXPECT_FALSE(optimizer.RegisterPassFromFlag("--no-such-pass"));
  EXPECT_THAT(errors, HasSubstr("no-such-pass"));
  ASSERT_TRUE(run(example_shader()));
  EXPECT_EQ(words, by_hone(example_shader(), {"--ssa-rewrite", "--scalar-replacement"}));
}

TEST_F(Compat, ValidatesTheInputByTheCallersRules) {
  const Binary input = shader_with_scalar_layout();
  optimizer.RegisterPerformancePasses();
  EXPECT_FALSE(run(input));
  EXPECT_THAT(errors, HasSubstr("layout"));
  EXPECT_EQ(words, input);

  ValidatorOptions rules;
  OptimizerOptions options;
  EXPECT_FALSE(run(input, rules, false));
  EXPECT_FALSE(run(input, options));
  EXPECT_TRUE(run(input, rules, true));

  rules.SetScalarBlockLayout(true);
  options.set_validator_options(rules);
  EXPECT_TRUE(run(input, rules, false));
  EXPECT_TRUE(run(input, options));

  optimizer.SetTargetEnv(SPV_ENV_UNIVERSAL_1_0);
  EXPECT_TRUE(run(input));
}

TEST_F(Compat, ValidatesTheOutputOnRequest) {
  OptimizerOptions options;
  options.set_run_validator(false);
  EXPECT_TRUE(run(shader_with_scalar_layout(), options));
  optimizer.SetValidateAfterAll(true);
  EXPECT_FALSE(run(shader_with_scalar_layout(), options));
  EXPECT_THAT(errors, HasSubstr("the output is invalid"));
}

TEST_F(Compat, PassesOnHonesErrorsAndWarnings) {
  OptimizerOptions options;
  options.set_run_validator(false);
  optimizer.RegisterPerformancePasses();
  EXPECT_TRUE(run(hone::samples::shader_from_the_future(), options));
  EXPECT_THAT(warnings, HasSubstr("unchanged"));
  EXPECT_THAT(errors, IsEmpty());

  const Binary junk = {1, 2, 3, 4, 5};
  EXPECT_FALSE(run(junk, options));
  EXPECT_EQ(errors, hone::Context().optimize(junk).error);
  EXPECT_EQ(words, junk);
  optimizer.SetMessageConsumer(nullptr);
  EXPECT_FALSE(run(junk, options));
}

TEST_F(Compat, ReadsEachOfTheOptions) {
  for (const bool bindings : {false, true}) {
    OptimizerOptions options;
    options.set_preserve_bindings(bindings);
    options.set_preserve_spec_constants(!bindings);
    optimizer.RegisterPerformancePasses();
    ASSERT_TRUE(run(shader_with_unused_interface(), options));
    EXPECT_EQ(words, by_hone(shader_with_unused_interface(),
                             {"-O", bindings ? "--preserve-bindings" : "--preserve-spec-constants"}));
  }

  constexpr size_t bound_word = 3;
  Binary input = example_shader();
  input[bound_word] = 0x500000;
  OptimizerOptions options;
  options.set_run_validator(false);
  options.set_max_id_bound(0x3FFFFFFF);
  EXPECT_TRUE(run(input, options)) << errors;
  options.set_max_id_bound(0x3FFFFF);
  EXPECT_FALSE(run(input, options));
}

TEST_F(Compat, DeadCodeEliminationTakesItsArguments) {
  const auto after = [&](const Binary& input, Optimizer::PassToken token) {
    optimizer.RegisterPass(std::move(token));
    EXPECT_TRUE(run(input)) << errors;
    return text();
  };
  const Binary with_input = shader_with_unused_interface();
  EXPECT_THAT(after(with_input, CreateAggressiveDCEPass()), Not(HasSubstr("unused_input")));
  EXPECT_THAT(after(with_input, CreateAggressiveDCEPass(true)), HasSubstr("unused_input"));
  EXPECT_THAT(after(fragment_shader(), CreateAggressiveDCEPass(false, false)), HasSubstr("Output"));
  EXPECT_THAT(after(fragment_shader(), CreateAggressiveDCEPass(true, true)), HasSubstr("Output"));
  EXPECT_THAT(after(fragment_shader(), CreateAggressiveDCEPass(false, true)), Not(HasSubstr("Output")));
}

TEST_F(Compat, SetsSpecConstantsFromTextAndFromBits) {
  using Texts = std::unordered_map<uint32_t, std::string>;
  using Bits = std::unordered_map<uint32_t, std::vector<uint32_t>>;
  const Binary input = fragment_shader("OpDecorate %a SpecId 1  OpDecorate %b SpecId 2  OpDecorate %c SpecId 3",
                                       "%a = OpSpecConstant %uint 7  %b = OpSpecConstant %float 8 "
                                       "%c = OpSpecConstant %uint 9");
  optimizer.RegisterPass(CreateSetSpecConstantDefaultValuePass(Texts{{1, "42"}, {4, "5 3:6"}}));
  optimizer.RegisterPass(CreateSetSpecConstantDefaultValuePass(Bits{{2, {0x3FC00000}}, {3, {}}}));
  optimizer.RegisterPass(CreateSetSpecConstantDefaultValuePass(Bits{}));
  ASSERT_TRUE(run(input)) << errors;
  EXPECT_THAT(text(), ::testing::AllOf(HasSubstr("%uint 42"), HasSubstr("%float 1.5"), HasSubstr("%uint 9")));
}

/// Has a float at each of the locations 0 and 1, as a vertex shader's outputs or a fragment shader's inputs.
Binary stage_with_two_floats(const std::string& entry, const std::string& storage, const std::string& body) {
  return hone::samples::assemble(
      "OpCapability Shader  OpMemoryModel Logical GLSL450 " + entry + R"(
    OpName %first "first"
    OpName %second "second"
    OpDecorate %first Location 0
    OpDecorate %second Location 1
    %void = OpTypeVoid
    %float = OpTypeFloat 32
    %one = OpConstant %float 1
    %action = OpTypeFunction %void
    %pointer = OpTypePointer )" +
      storage + " %float  %first = OpVariable %pointer " + storage + " %second = OpVariable %pointer " + storage +
      " %main = OpFunction %void None %action  %entry = OpLabel " + body + " OpReturn OpFunctionEnd");
}

TEST_F(Compat, TrimsOutputsByTheNextStagesInputsAsGlslangDoes) {
  std::unordered_set<uint32_t> locations = {0};
  std::unordered_set<uint32_t> built_ins;
  // The sets are read when the pass runs, and not when it is made.
  Optimizer::PassToken trim = CreateEliminateDeadOutputStoresPass(&locations, &built_ins);

  optimizer.RegisterPass(CreateAnalyzeLiveInputPass(&locations, &built_ins));
  ASSERT_TRUE(run(stage_with_two_floats(
      R"(OpEntryPoint Fragment %main "main" %first %second  OpExecutionMode %main OriginUpperLeft)", "Input",
      "%value = OpLoad %float %second")))
      << errors;
  EXPECT_THAT(locations, ElementsAre(1));

  optimizer.RegisterPass(std::move(trim)).RegisterPass(CreateAggressiveDCEPass(false, true));
  optimizer.RegisterPass(CreateEliminateDeadOutputComponentsPass()).RegisterPass(CreateAggressiveDCEPass(false, true));
  ASSERT_TRUE(run(stage_with_two_floats(R"(OpEntryPoint Vertex %main "main" %first %second)", "Output",
                                        "OpStore %first %one  OpStore %second %one")))
      << errors;
  EXPECT_THAT(text(), HasSubstr("OpStore %second"));
  EXPECT_THAT(text(), Not(HasSubstr("%first")));
}

TEST_F(Compat, PrintsStepsAndTimes) {
  std::ostringstream steps;
  std::ostringstream times;
  optimizer.SetPrintAll(&steps).SetTimeReport(&times).RegisterPerformancePasses();
  ASSERT_TRUE(run(example_shader()));
  EXPECT_THAT(steps.str(), HasSubstr("; after inline\n"));
  EXPECT_THAT(times.str(), ::testing::ContainsRegex("inline: [0-9]+ ns"));
}

#if HONE_CURRENT_TOOLS

TEST_F(Compat, EveryPassIsAFlagThatHoneTakes) {
  using Create = Optimizer::PassToken (*)();
  // clang-format off
  const Create without_arguments[] = {
      CreateNullPass, CreatePropagateLineInfoPass, CreateRedundantLineInfoElimPass, CreateInlineExhaustivePass,
      CreateInlineOpaquePass, CreateRemoveDontInlinePass, CreateFixFuncCallArgumentsPass, CreateWrapOpKillPass,
      CreateMergeReturnPass, CreateDeadBranchElimPass, CreateBlockMergePass, CreateCFGCleanupPass,
      CreateIfConversionPass, CreateCodeSinkingPass, CreateLoopInvariantCodeMotionPass, CreateLoopPeelingPass,
      CreateLoopUnswitchPass, CreatePrivateToLocalPass, CreateLocalAccessChainConvertPass,
      CreateLocalSingleBlockLoadStoreElimPass, CreateLocalSingleStoreElimPass, CreateLocalMultiStoreElimPass,
      CreateSSARewritePass, CreateCombineAccessChainsPass, CreateCopyPropagateArraysPass, CreateCCPPass,
      CreateSimplificationPass, CreateInsertExtractElimPass, CreateStrengthReductionPass,
      CreateLocalRedundancyEliminationPass, CreateRedundancyEliminationPass, CreateDeadInsertElimPass,
      CreateVectorDCEPass, CreateEliminateDeadFunctionsPass, CreateEliminateDeadConstantPass,
      CreateDeadVariableEliminationPass, CreateEliminateDeadMembersPass, CreateUnifyConstantPass,
      CreateRemoveDuplicatesPass, CreateStripDebugInfoPass, CreateStripReflectInfoPass,
      CreateStripNonSemanticInfoPass, CreateOpExtInstWithForwardReferenceFixupPass, CreateFlattenDecorationPass,
      CreateFreezeSpecConstantValuePass, CreateFoldSpecConstantOpAndCompositePass, CreateTrimCapabilitiesPass,
      CreateCompactIdsPass, CreateCanonicalizeIdsPass, CreateFixStorageClassPass, CreateInterpolateFixupPass,
      CreateLegalizeMultidimArrayPass, CreateInvocationInterlockPlacementPass, CreateSpreadVolatileSemanticsPass,
      CreateUpgradeMemoryModelPass, CreateGraphicsRobustAccessPass, CreateRelaxFloatOpsPass,
      CreateConvertRelaxedToHalfPass, CreateConvertToUntypedPass, CreateAmdExtToKhrPass,
      CreateReplaceInvalidOpcodePass, CreateWorkaround1209Pass, CreateDescriptorScalarReplacementPass,
      CreateDescriptorArrayScalarReplacementPass, CreateDescriptorCompositeScalarReplacementPass,
      CreateReplaceDescArrayAccessUsingVarIndexPass, CreateSplitCombinedImageSamplerPass,
      CreateResolveBindingConflictsPass, CreateRemoveUnusedInterfaceVariablesPass,
      CreateInterfaceVariableScalarReplacementPass, CreateEliminateDeadInputComponentsPass,
      CreateEliminateDeadInputComponentsSafePass, CreateEliminateDeadOutputComponentsPass, CreateAggressiveDCEPass};
  // clang-format on
  std::vector<Optimizer::PassToken> tokens;
  for (const Create create : without_arguments) tokens.push_back(create());
  tokens.push_back(CreateScalarReplacementPass(100));
  tokens.push_back(CreateReduceLoadSizePass());
  tokens.push_back(CreateLoopFissionPass(0));
  tokens.push_back(CreateLoopFusionPass(8));
  tokens.push_back(CreateLoopUnrollPass(true));
  tokens.push_back(CreateLoopUnrollPass(false));
  tokens.push_back(CreateConvertToSampledImagePass({{5, 1}, {5, 2}}));
  tokens.push_back(CreateSwitchDescriptorSetPass(0, 1));
  tokens.push_back(CreateStructPackingPass("Block", "std140"));
  tokens.push_back(CreateModifyMaximalReconvergencePass(true));
  tokens.push_back(CreateModifyMaximalReconvergencePass(false));

  for (Optimizer::PassToken& token : tokens) optimizer.RegisterPass(std::move(token));
  hone::Options options;
  for (const std::string name : optimizer.GetPassNames()) {
    EXPECT_EQ(name == "null" ? std::nullopt : hone::add_flag(options, "--" + name), std::nullopt);
  }
}

TEST_F(Compat, AnArgumentThatHoneRefusesFailsTheRun) {
  optimizer.RegisterPass(CreateStructPackingPass("Block", "no-such-rule"));
  EXPECT_FALSE(run(example_shader()));
  EXPECT_THAT(errors, HasSubstr("struct-packing"));
}

TEST_F(Compat, PresetsAndFlagsCanPreserveTheInterface) {
  optimizer.RegisterSizePasses(true);
  ASSERT_TRUE(run(shader_with_unused_interface()));
  EXPECT_THAT(text(), HasSubstr("unused_input"));
  ASSERT_TRUE(optimizer.RegisterPassesFromFlags({"-O"}, true));
  ASSERT_TRUE(run(shader_with_unused_interface()));
  EXPECT_THAT(text(), HasSubstr("unused_input"));
}

TEST_F(Compat, HasTheCFunctions) {
  static std::string messages;
  spv_optimizer_t* const handle = spvOptimizerCreate(SPV_ENV_VULKAN_1_0);
  spvOptimizerSetMessageConsumer(
      handle, [](spv_message_level_t, const char*, const spv_position_t*, const char* text) { messages += text; });
  const auto run_in_c = [&](const Binary& input) {
    spv_binary binary = nullptr;
    if (spvOptimizerRun(handle, input.data(), input.size(), &binary, OptimizerOptions()) != SPV_SUCCESS)
      return Binary{};
    Binary output(binary->code, binary->code + binary->wordCount);
    spvBinaryDestroy(binary);
    return output;
  };

  const char* flags[] = {"--strip-debug", "--compact-ids"};
  spvOptimizerRegisterLegalizationPasses(handle);
  spvOptimizerRegisterPerformancePasses(handle);
  EXPECT_TRUE(spvOptimizerRegisterPassesFromFlags(handle, flags, 2));
  EXPECT_EQ(run_in_c(example_shader()), by_hone(example_shader(), {"--legalize-hlsl", "-O", flags[0], flags[1]}));

  spvOptimizerRegisterSizePasses(handle);
  EXPECT_TRUE(spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(handle, flags, 1));
  EXPECT_EQ(run_in_c(shader_with_unused_interface()),
            by_hone(shader_with_unused_interface(), {"-Os", flags[0], "--preserve-interface"}));

  EXPECT_FALSE(spvOptimizerRegisterPassFromFlag(handle, "--no-such-pass"));
  EXPECT_EQ(run_in_c(shader_with_scalar_layout()), Binary{});
  EXPECT_THAT(messages, ::testing::AllOf(HasSubstr("no-such-pass"), HasSubstr("layout")));
  spvOptimizerDestroy(handle);
}

#endif

}  // namespace
}  // namespace spvtools
