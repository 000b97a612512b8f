// Exported functions, imports and OpenCL's flavour of SPIR-V.
#include "check/pairs.h"

namespace hone::check::testing {
namespace {

/// An exported function of two pointers to u32, %p and %q.
Pair of_pointers(const std::string& storage, const std::string& body, const std::string& annotations = "") {
  return assembly(R"(
    OpCapability Kernel
    OpCapability Addresses
    OpCapability Linkage
    OpCapability Int64
    %std = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpDecorate %f LinkageAttributes "f" Export
    )" + annotations +
                  R"(
    %void = OpTypeVoid
    %u32 = OpTypeInt 32 0
    %u64 = OpTypeInt 64 0
    %pair = OpTypeVector %u32 2
    %u1 = OpConstant %u32 1
    %u3 = OpConstant %u32 3
    %one = OpConstant %u64 1
    %pointer = OpTypePointer )" +
                  storage + R"( %u32
    %signature = OpTypeFunction %void %pointer %pointer
    %f = OpFunction %void None %signature
    %p = OpFunctionParameter %pointer
    %q = OpFunctionParameter %pointer
    %entry = OpLabel
    )" + body + "\nOpReturn\nOpFunctionEnd");
}

/// Whether an instruction of OpenCL.std gives `result` for these constants.
::testing::AssertionResult gives(const std::string& type, const std::string& instruction,
                                 const std::vector<std::string>& operands, const std::string& result) {
  std::string constants = "%expected = OpConstant %" + type + " " + result;
  std::string call = "OpExtInst %" + type + " %std " + instruction;
  for (size_t i = 0; i < operands.size(); ++i) {
    constants += " %k" + std::to_string(i) + " = OpConstant %" + type + " " + operands[i];
    call += " %k" + std::to_string(i);
  }
  return agree(kernel_function(type, "%r = {{" + call + "|OpCopyObject %" + type + " %expected}}", "", constants));
}

TEST(Export, ResultIsCompared) {
  EXPECT_TRUE(agree(shader_function("u64", "%r = OpIAdd %u64 {{%a %b|%b %a}}")));
  EXPECT_TRUE(differ(shader_function("u64", "%r = OpISub %u64 {{%a %b|%b %a}}"),
                     "function \"f\" differs: component 0 of the result"));
}

TEST(Export, MayNotVanish) {
  Pair pair = shader_function("u32", "%r = OpIAdd %u32 %a %b");
  pair.optimized = assemble("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450");
  EXPECT_TRUE(differ(pair, "missing"));
}

TEST(Export, KeepsPrivateVariablesBetweenCalls) {
  const std::string declarations =
      "%private = OpTypePointer Private %u32  %function = OpTypePointer Function %u32 "
      "{{%v = OpVariable %private Private %u0|}}";
  EXPECT_TRUE(
      differ(shader_function("u32", "{{|%v = OpVariable %function Function %u0}} %r = OpLoad %u32 %v  OpStore %v %a",
                             "", declarations),
             "in the second call"));
}

TEST(Export, PhisTakeTheirValuesAllAtOnce) {
  const std::string body = R"(
    OpBranch %loop
    %loop = OpLabel
    %x = OpPhi %u32 %a %entry %y %loop
    %y = OpPhi %u32 %b %entry %x %loop
    %again = OpPhi %bool %true %entry %stop %loop
    %stop = OpLogicalNot %bool %true
    OpLoopMerge %done %loop None
    OpBranchConditional %again %loop %done
    %done = OpLabel
    %r = OpISub %u32 {{%x %y|%b %a}})";
  EXPECT_TRUE(agree(shader_function("u32", body)));
}

TEST(PointerArgument, IsComparedAfterTheCall) {
  EXPECT_TRUE(differ(of_pointers("Function", "{{OpStore %q %u3|}}"), "what argument 1 points to"));
  EXPECT_TRUE(differ(of_pointers("CrossWorkgroup", "{{OpStore %q %u3|}}"), "memory at address"));
}

TEST(PointerArgument, MayAliasAnotherUnlessItIsRestricted) {
  const std::string swapped = "{{OpStore %p %u1 OpStore %q %u3|OpStore %q %u3 OpStore %p %u1}}";
  for (const std::string storage : {"Function", "CrossWorkgroup"}) {
    EXPECT_TRUE(differ(of_pointers(storage, swapped)));
    EXPECT_TRUE(agree(of_pointers(storage, swapped, "OpDecorate %p Restrict")));
  }
}

TEST(PointerArgument, IsTheStartOfAnArray) {
  EXPECT_TRUE(agree(of_pointers("CrossWorkgroup", R"(
    {{%v = OpExtInst %pair %std vloadn %one %p 2  %x = OpCompositeExtract %u32 %v 1
     |%third = OpPtrAccessChain %pointer %p %u3  %x = OpLoad %u32 %third}}
    OpStore %q %x)")));
}

TEST(PointerArgument, PassedByValueIsACopy) {
  const std::string callee = R"(
    %pointer = OpTypePointer Function %u32
    %clears = OpTypeFunction %void %pointer
    %g = OpFunction %void None %clears
    %p = OpFunctionParameter %pointer
    %start = OpLabel
    OpStore %p %u0
    OpReturn
    OpFunctionEnd)";
  const std::string body =
      "%v = OpVariable %pointer Function  OpStore %v %a  {{%x = OpFunctionCall %void %g %v|}} %r = OpLoad %u32 %v";
  EXPECT_TRUE(agree(kernel_function("u32", body, "OpDecorate %p FuncParamAttr ByVal", callee)));
  EXPECT_TRUE(differ(kernel_function("u32", body, "", callee)));
}

TEST(Import, IsAnEffectUnlessItIsPure) {
  const auto calling = [](const std::string& control, const std::string& body) {
    return kernel_function(
        "u32", body, "OpDecorate %g LinkageAttributes \"g\" Import",
        "%g = OpFunction %u32 " + control +
            " %signature  %p = OpFunctionParameter %u32  %q = OpFunctionParameter %u32  OpFunctionEnd");
  };
  const std::string once_for_twice = "{{%x = OpFunctionCall %u32 %g %a %b|}} %r = OpFunctionCall %u32 %g %a %b";
  EXPECT_TRUE(differ(calling("None", once_for_twice)));
  EXPECT_TRUE(agree(calling("Const", once_for_twice)));
  EXPECT_TRUE(differ(calling("Const", "%r = OpFunctionCall %u32 %g {{%a %b|%b %a}}")));
}

TEST(OpenClStd, IntegerFunctionsGiveKnownValues) {
  EXPECT_TRUE(gives("u32", "s_add_sat", {"0x7FFFFFF0", "0x20"}, "0x7FFFFFFF"));
  EXPECT_TRUE(gives("u32", "s_sub_sat", {"0x80000001", "2"}, "0x80000000"));
  EXPECT_TRUE(gives("u32", "u_rhadd", {"0xFFFFFFFF", "0xFFFFFFFE"}, "0xFFFFFFFF"));
  EXPECT_TRUE(gives("u32", "s_hadd", {"0xFFFFFFFD", "0"}, "0xFFFFFFFE"));
  EXPECT_TRUE(gives("u32", "s_abs_diff", {"0x80000000", "0x7FFFFFFF"}, "0xFFFFFFFF"));
  EXPECT_TRUE(gives("u32", "clz", {"0x10000"}, "15"));
  EXPECT_TRUE(gives("u32", "ctz", {"0"}, "32"));
  EXPECT_TRUE(gives("u32", "rotate", {"0x80000001", "33"}, "3"));
  EXPECT_TRUE(gives("u32", "s_mad_sat", {"0x10000", "0xFFFF0000", "5"}, "0x80000000"));
  EXPECT_TRUE(gives("u32", "s_mad_sat", {"3", "0xFFFFFFFE", "0xFFFFFFFF"}, "0xFFFFFFF9"));
  EXPECT_TRUE(gives("u64", "u_mul_hi", {"0xFFFFFFFFFFFFFFFF", "0xFFFFFFFFFFFFFFFF"}, "0xFFFFFFFFFFFFFFFE"));
  EXPECT_TRUE(gives("u64", "s_mul_hi", {"0xFFFFFFFFFFFFFFFF", "2"}, "0xFFFFFFFFFFFFFFFF"));
}

TEST(OpenClStd, FloatFunctionsGiveKnownValues) {
  EXPECT_TRUE(gives("f32", "nextafter", {"1", "0"}, "0x1.fffffep-1"));
  EXPECT_TRUE(gives("f16", "nextafter", {"0", "-1"}, "-0x1p-24"));
  EXPECT_TRUE(gives("f64", "fma", {"0x1.0000001p0", "0x1.0000001p0", "-0x1.0000002p0"}, "0x1p-56"));
  EXPECT_TRUE(gives("f32", "remainder", {"7", "2"}, "-1"));
  EXPECT_TRUE(gives("f32", "fmod", {"-7", "2"}, "-1"));
  EXPECT_TRUE(gives("f32", "maxmag", {"-3", "2"}, "-3"));
  EXPECT_TRUE(gives("f32", "round", {"-2.5"}, "-3"));
  EXPECT_TRUE(gives("f32", "rint", {"-2.5"}, "-2"));
  EXPECT_TRUE(gives("f32", "pow", {"-2", "3"}, "-8"));
  EXPECT_TRUE(gives("f32", "lgamma", {"200"}, "857.93366982"));
}

TEST(Conversion, ObeysItsDecorations) {
  const std::string body = "%r = {{OpConvertFToU %u32 %k|OpCopyObject %u32 %expected}}";
  EXPECT_TRUE(agree(kernel_function("u32", body, "{{OpDecorate %r SaturatedConversion|}}",
                                    "%k = OpConstant %f32 1e20  %expected = OpConstant %u32 0xFFFFFFFF")));
  EXPECT_TRUE(agree(kernel_function("u32", body, "{{OpDecorate %r FPRoundingMode RTP|}}",
                                    "%k = OpConstant %f32 2.25  %expected = OpConstant %u32 3")));
}

}  // namespace
}  // namespace hone::check::testing
