// --flatten-decorations, which the text form cannot show, since it has no groups.
#include <gmock/gmock.h>

#include "contract/spirv.h"

namespace hone::contract {
namespace {

TEST(FlattenDecorations, GivesEachTargetTheDecorationsOfItsGroups) {
  const Spirv module = Spirv::assembled(R"(
    OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
    OpName %a "a"
    OpName %b "b"
    OpDecorate %flat Flat
    %flat = OpDecorationGroup
    OpDecorate %first Offset 0
    %first = OpDecorationGroup
    OpGroupDecorate %flat %a %b
    OpGroupMemberDecorate %first %struct 0
    %uint = OpTypeInt 32 0
    %struct = OpTypeStruct %uint
    %input = OpTypePointer Input %uint
    %a = OpVariable %input Input
    %b = OpVariable %input Input
  )")
                           .optimized({.preset = Preset::None, .conversions = {"flatten-decorations"}});
  EXPECT_EQ(module.count("OpDecorationGroup"), 0U);
  EXPECT_THAT(module.decorations(module.id_named("a")), testing::ElementsAre("Flat"));
  EXPECT_THAT(module.decorations(module.id_named("b")), testing::ElementsAre("Flat"));
  EXPECT_THAT(module.only("OpMemberDecorate").operands, testing::ElementsAre(testing::_, "0", "Offset", "0"));
}

}  // namespace
}  // namespace hone::contract
