// How --set-spec-const-default-value reads its list, and each kind of value.
#include <gmock/gmock.h>

#include "contract/spirv.h"

namespace hone::contract {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Options with_defaults(const std::string& list) {
  return {.preset = Preset::None, .conversions = {"set-spec-const-default-value=" + list}};
}

/// Has the constant `k` with id 7, and `other` with id 8.
Spirv declaring(const std::string& type) {
  return Spirv::assembled(R"(
    OpCapability Shader OpCapability Linkage OpCapability Int8 OpCapability Int16 OpCapability Int64
    OpCapability Float16 OpCapability Float64
    OpMemoryModel Logical GLSL450
    OpName %k "k"
    OpName %other "other"
    OpDecorate %k SpecId 7
    OpDecorate %other SpecId 8
    %type = OpType)" + type +
                          (type == "Bool" ? " %k = OpSpecConstantFalse %type %other = OpSpecConstantTrue %type"
                                          : " %k = OpSpecConstant %type 3 %other = OpSpecConstant %type 3"));
}

std::string default_of(const Spirv& module, const std::string& name) {
  const Instruction& constant = module.definition(module.id_named(name));
  return constant.opcode == "OpSpecConstant" ? constant.operands.back() : constant.opcode;
}

/// As the disassembler writes it, or "ignored".
std::string parsed(const std::string& type, const std::string& text) {
  const Spirv module = declaring(type);
  const Options options = with_defaults("7:" + text);
  const Result result = Context().optimize(module.words(), options);
  if (result.warnings.empty()) return default_of(module.optimized(options), "k");
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("7:" + text + " is ignored")));
  EXPECT_EQ(result.words, Context().optimize(module.words(), with_defaults(" ")).words);
  return "ignored";
}

TEST(SpecDefaults, BooleansAreWords) {
  EXPECT_EQ(parsed("Bool", "true"), "OpSpecConstantTrue");
  EXPECT_EQ(parsed("Bool", "false"), "OpSpecConstantFalse");
  EXPECT_EQ(parsed("Bool", "1"), "ignored");
}

TEST(SpecDefaults, IntegersMustFitTheirType) {
  EXPECT_EQ(parsed("Int 32 1", "-2147483648"), "-2147483648");
  EXPECT_EQ(parsed("Int 32 1", "2147483648"), "ignored");
  EXPECT_EQ(parsed("Int 32 1", "0xffffffff"), "-1");
  EXPECT_EQ(parsed("Int 32 0", "-1"), "ignored");
  EXPECT_EQ(parsed("Int 32 0", "010"), "8");
  EXPECT_EQ(parsed("Int 32 0", "1.5"), "ignored");
  EXPECT_EQ(parsed("Int 8 1", "-128"), "-128");
  EXPECT_EQ(parsed("Int 16 0", "65536"), "ignored");
  EXPECT_EQ(parsed("Int 64 0", "18446744073709551615"), "18446744073709551615");
  EXPECT_EQ(parsed("Int 64 1", "-9223372036854775808"), "-9223372036854775808");
}

TEST(SpecDefaults, FloatsRoundToNearest) {
  EXPECT_EQ(parsed("Float 32", "-2.5e1"), "-25");
  EXPECT_EQ(parsed("Float 32", "-0"), "-0");
  EXPECT_EQ(parsed("Float 32", "1e-60"), "0");
  EXPECT_EQ(parsed("Float 32", "1e39"), "ignored");
  EXPECT_EQ(parsed("Float 32", "1,5"), "ignored");
  EXPECT_EQ(parsed("Float 32", "nan"), "ignored");
  EXPECT_EQ(parsed("Float 64", "0.125"), "0.125");
  EXPECT_EQ(parsed("Float 16", "0.3"), "0x1.334p-2");
  EXPECT_EQ(parsed("Float 16", "70000"), "ignored");
}

TEST(SpecDefaults, HexadecimalFloatsSpellInfinityAndNan) {
  EXPECT_EQ(parsed("Float 32", "0x1.8p-1"), "0.75");
  EXPECT_EQ(parsed("Float 32", "-0x1p+128"), "-0x1p+128");
  EXPECT_EQ(parsed("Float 64", "0x1.8p+1024"), "0x1.8p+1024");
  EXPECT_EQ(parsed("Float 16", "0x1p+16"), "0x1p+16");
  EXPECT_EQ(parsed("Float 16", "0x1p+17"), "ignored");
}

TEST(SpecDefaults, BitPatternsHaveTheSizeOfTheirType) {
  EXPECT_EQ(parsed("Float 32", "#3fc00000"), "1.5");
  EXPECT_EQ(parsed("Int 64 0", "#1,0x2"), "8589934593");
  EXPECT_EQ(parsed("Int 16 1", "#1234ffff"), "-1");
  EXPECT_EQ(parsed("Int 16 0", "#1234ffff"), "65535");
  EXPECT_EQ(parsed("Bool", "#0,2"), "OpSpecConstantTrue");
  EXPECT_EQ(parsed("Int 64 0", "#1"), "ignored");
  EXPECT_EQ(parsed("Int 32 0", "#1,"), "ignored");
}

TEST(SpecDefaults, AListSetsEachConstantAndKeepsItsId) {
  const Spirv module = declaring("Int 32 0").optimized(with_defaults(" 0x8:2 \t7:1 "));
  EXPECT_EQ(default_of(module, "k"), "1");
  EXPECT_EQ(default_of(module, "other"), "2");
  EXPECT_THAT(module.decorations(module.id_named("k")), ElementsAre("SpecId 7"));
}

TEST(SpecDefaults, AnUnknownIdIsOnlyAWarning) {
  const Result result = Context().optimize(declaring("Bool").words(), with_defaults("9:true"));
  EXPECT_TRUE(result.ok());
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("no specialization constant has that id")));
}

TEST(SpecDefaults, AMalformedListIsAnError) {
  for (const char* list : {"7", "7:", ":1", "7 :1", "-7:1", "x:1", "7:1:2", "7:1 7:2"}) {
    EXPECT_THAT(Context().optimize(declaring("Bool").words(), with_defaults(list)).error,
                HasSubstr("--set-spec-const-default-value"))
        << list;
  }
}

}  // namespace
}  // namespace hone::contract
