// What an engine's reflection finds after -O: resources, their names and their layout.
#include <gmock/gmock.h>

#include "contract/spirv.h"

namespace hone::contract {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

/// The names that `options` saves and plain -O does not.
std::vector<std::string> saved_by(const Options& options, const Spirv& input) {
  std::vector<std::string> saved = input.optimized(options).names();
  for (const std::string& name : input.optimized().names()) std::erase(saved, name);
  return saved;
}

TEST(Interface, ExactlyWhatSurvivesKeepsItsName) {
  for (const char* shader : {"resources", "resources_1_4"}) {
    EXPECT_THAT(Spirv::compiled(shader).optimized().names(),
                UnorderedElementsAre("main", "used_constant", "Material", "used_block", "used_input", "used_output",
                                     "unused_output"));
  }
}

TEST(Interface, WhatSurvivesKeepsItsIdAndDecorations) {
  const Spirv input = Spirv::compiled("resources");
  const Spirv output = input.optimized();
  for (const std::string& name : output.names()) {
    const std::string id = input.id_named(name);
    EXPECT_EQ(output.id_named(name), id) << name;
    EXPECT_THAT(output.decorations(id), testing::UnorderedElementsAreArray(input.decorations(id))) << name;
  }
}

TEST(Interface, AnUnusedInputLeavesTheEntryPointButAnUnusedOutputStays) {
  EXPECT_THAT(Spirv::compiled("resources").optimized().interface_of("main"),
              UnorderedElementsAre("used_input", "used_output", "unused_output"));
}

TEST(Interface, FromVersion14AnUnusedDescriptorLeavesTheEntryPoint) {
  EXPECT_THAT(Spirv::compiled("resources_1_4").optimized().interface_of("main"),
              UnorderedElementsAre("used_block", "used_input", "used_output", "unused_output"));
}

TEST(Interface, AnUnusedBlockMemberStaysWithItsNameAndOffset) {
  const Spirv output = Spirv::compiled("resources").optimized();
  const std::string block = output.id_named("Material");
  EXPECT_THAT(output.decorations(block), UnorderedElementsAre("Block", "0 Offset 0", "1 Offset 4"));
  const std::vector<Instruction> members = output.all("OpMemberName");
  ASSERT_EQ(members.size(), 2);
  EXPECT_THAT(members[0].operands, ElementsAre(block, "0", "unused_member"));
  EXPECT_THAT(members[1].operands, ElementsAre(block, "1", "used_member"));
}

TEST(Interface, AUsedSpecConstantStaysSpecializable) {
  const Spirv output = Spirv::compiled("resources").optimized();
  const std::string constant = output.only("OpSpecConstant").result;
  EXPECT_THAT(output.decorations(constant), ElementsAre("SpecId 0"));
  EXPECT_THAT(output.only("OpFMul").operands, Contains(constant));
}

TEST(Preserve, BindingsSavesDescriptorsButNotPushConstants) {
  for (const char* shader : {"resources", "resources_1_4"}) {
    EXPECT_THAT(saved_by({.preserve_bindings = true}, Spirv::compiled(shader)),
                UnorderedElementsAre("Spare", "unused_block", "unused_texture", "texture_of_dead_code"));
  }
}

TEST(Preserve, BindingsDoesNotSaveTheCodeThatUsedThem) {
  const Spirv output = Spirv::compiled("resources").optimized({.preserve_bindings = true});
  EXPECT_THAT(output.decorations(output.id_named("texture_of_dead_code")),
              UnorderedElementsAre("DescriptorSet 0", "Binding 3"));
  EXPECT_EQ(output.count("OpImageSampleImplicitLod"), 0);
}

TEST(Preserve, InterfaceSavesOnlyInputsBeforeVersion14) {
  const Spirv input = Spirv::compiled("resources");
  EXPECT_THAT(saved_by({.preserve_interface = true}, input), ElementsAre("unused_input"));
  EXPECT_THAT(input.optimized({.preserve_interface = true}).interface_of("main"), Contains("unused_input"));
}

TEST(Preserve, InterfaceSavesAllThatIsListedFromVersion14) {
  const Spirv input = Spirv::compiled("resources_1_4");
  ASSERT_THAT(input.interface_of("main"), IsSupersetOf({"unused_texture", "unused_push_constants"}));
  EXPECT_THAT(input.optimized({.preserve_interface = true}).interface_of("main"),
              testing::UnorderedElementsAreArray(input.interface_of("main")));
}

TEST(Preserve, SpecConstantsSavesThemAlone) {
  EXPECT_THAT(saved_by({.preserve_spec_constants = true}, Spirv::compiled("resources")),
              ElementsAre("unused_constant"));
}

const char* const two_stages = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint Vertex %vertex "vertex" %attribute %varying
  OpEntryPoint Fragment %fragment "fragment" %unread %color
  OpEntryPoint Fragment %fragment "alias" %color
  OpExecutionMode %fragment OriginUpperLeft
  OpName %attribute "attribute"
  OpName %varying "varying"
  OpName %unread "unread"
  OpName %color "color"
  OpName %state "state"
  OpDecorate %attribute Location 0
  OpDecorate %varying Location 0
  OpDecorate %unread Location 0
  OpDecorate %color Location 0
  %void = OpTypeVoid
  %float = OpTypeFloat 32
  %one = OpConstant %float 1
  %action = OpTypeFunction %void
  %getter = OpTypeFunction %float
  %in = OpTypePointer Input %float
  %out = OpTypePointer Output %float
  %private = OpTypePointer Private %float
  %attribute = OpVariable %in Input
  %unread = OpVariable %in Input
  %varying = OpVariable %out Output
  %color = OpVariable %out Output
  %state = OpVariable %private Private %one

  %shared = OpFunction %float None %getter
  %s0 = OpLabel
  %s1 = OpLoad %float %state
  OpReturnValue %s1
  OpFunctionEnd

  %vertex = OpFunction %void None %action
  %v0 = OpLabel
  %v1 = OpLoad %float %attribute
  OpStore %state %v1
  %v2 = OpFunctionCall %float %shared
  OpStore %varying %v2
  OpReturn
  OpFunctionEnd

  %fragment = OpFunction %void None %action
  %f0 = OpLabel
  %f1 = OpFunctionCall %float %shared
  OpStore %color %f1
  OpReturn
  OpFunctionEnd
)";

TEST(SeveralEntryPoints, EachKeepsItsOwnInterfaceAndModes) {
  const Spirv output = Spirv::assembled(two_stages).optimized();
  EXPECT_THAT(output.interface_of("vertex"), UnorderedElementsAre("attribute", "varying"));
  EXPECT_THAT(output.interface_of("fragment"), ElementsAre("color"));
  EXPECT_THAT(output.interface_of("alias"), ElementsAre("color"));
  EXPECT_THAT(output.only("OpExecutionMode").operands, Contains("OriginUpperLeft"));
}

TEST(SeveralEntryPoints, EachGetsItsOwnCopyOfWhatTheyShare) {
  const Spirv output = Spirv::assembled(two_stages).optimized();
  EXPECT_EQ(output.count("OpFunction"), 2);
  EXPECT_THAT(output.all("OpFunctionCall"), IsEmpty());
  EXPECT_THAT(output.names(), Not(Contains("state")));
  const std::vector<Instruction> stores = output.all("OpStore");
  ASSERT_EQ(stores.size(), 2);
  EXPECT_THAT(output.definition(stores[0].operands[1]).operands, Contains(output.id_named("attribute")));
  EXPECT_EQ(output.definition(stores[1].operands[1]).opcode, "OpConstant");
}

}  // namespace
}  // namespace hone::contract
