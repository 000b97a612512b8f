// What the original leaves undefined excuses anything. What only the optimized module leaves undefined is a fault.
#include "check/pairs.h"

namespace hone::check::testing {
namespace {

TEST(UndefinedValue, MayBeGivenAnyValue) {
  EXPECT_TRUE(agree(compute("uint x{{| = 7}}; if (u[i] > 2) x = u[i]; out_u[i] = x;")));
}

TEST(UndefinedValue, MayNotReplaceADefinedOne) {
  EXPECT_TRUE(
      differ(compute("uint x{{ = 0|}}; if (u[i] > 2) x = u[i]; out_u[i] = x;"), "and undefined in the optimized"));
}

TEST(UndefinedValue, IsNoEvidenceOfAgreement) {
  EXPECT_TRUE(have_no_verdict(shader_function("u32", "%r = OpUndef %u32"), "no defined output"));
}

TEST(UndefinedValue, IsHiddenByAnOperandThatDecidesTheResult) {
  EXPECT_TRUE(agree(shader_function("u32", "%x = OpUndef %u32  %r = OpBitwiseAnd %u32 {{%a|%x}} %u0")));
  EXPECT_TRUE(differ(shader_function("u32", "%x = OpUndef %u32  %r = OpBitwiseAnd %u32 %x {{%u0|%u1}}")));
}

TEST(UndefinedValue, InOneComponentLeavesTheOthersDefined) {
  const std::string body = "%v = OpCompositeConstruct %pair %a %b  %s = OpVectorShuffle %pair %v %v 1 {{0|0xFFFFFFFF}}";
  const std::string pair = "%pair = OpTypeVector %u32 2";
  EXPECT_TRUE(agree(shader_function("u32", body + " %r = OpCompositeExtract %u32 %s 0", "", pair)));
  EXPECT_TRUE(differ(shader_function("u32", body + " %r = OpCompositeExtract %u32 %s 1", "", pair)));
}

TEST(UndefinedValue, ComesBackWithEachCall) {
  EXPECT_TRUE(differ(
      compute("g(true); out_u[i] = g(false);", "uint g(bool set) { uint x{{ = 1|}}; if (set) x = 1; return x; }")));
}

TEST(Poison, ComesFromAShiftByTheWidth) {
  EXPECT_TRUE(differ(compute("out_u[i] = u[i] << {{(u[i + 4] & 31)|u[i + 4]}};")));
  EXPECT_TRUE(agree(compute("out_u[i] = u[i] << {{u[i + 4]|(u[i + 4] & 31)}};")));
}

TEST(Poison, PassesThroughAnAndButNotThroughASelect) {
  const std::string body = R"(
    %small = OpULessThan %bool %b %u1
    %shifted = OpShiftLeftLogical %u32 %a %b
    %zero = OpIEqual %bool %shifted %u0
    %both = {{OpSelect %bool %small %zero %small|OpLogicalAnd %bool %small %zero}}
    %r = OpSelect %u32 %both %u1 %u0)";
  EXPECT_TRUE(differ(shader_function("u32", body)));
}

TEST(UndefinedBehaviour, OfASpeculatedDivisionIsAFault) {
  EXPECT_TRUE(differ(compute("{{|uint unused = 9 / u[i];}} out_u[i] = u[i] != 0 ? 9 / u[i] : 0;"), "divides by zero"));
}

TEST(UndefinedBehaviour, OfTheLeastIntegerOverMinusOneIsAFault) {
  EXPECT_TRUE(differ(shader_function("u32", "%r = {{OpSNegate %u32 %a|OpSDiv %u32 %a %u32_max}}"), "overflows"));
}

TEST(UndefinedBehaviour, InTheOriginalExcusesAnything) {
  EXPECT_TRUE(agree(compute("out_u[i] = {{9 / u[i]|u[i] == 0 ? 77 : 9 / u[i]}};")));
}

TEST(UndefinedBehaviour, InEveryRunLeavesNoVerdict) {
  EXPECT_TRUE(have_no_verdict(shader_function("u32", "%r = OpUDiv %u32 %a %u0"), "divides by zero"));
}

TEST(UndefinedBehaviour, InOneFragmentLeavesTheOthersCompared) {
  const std::string body = "float a[2] = float[](1, {{2|3}}); color = vec4(a[int(gl_FragCoord.x) % 4]);";
  EXPECT_TRUE(differ(fragment(body), "is 2 in the original and 3"));
}

TEST(UndefinedBehaviour, OfMerelyFormingAPointerOutOfRangeIsAFault) {
  const std::string types =
      "%array = OpTypeArray %u32 %u1  %to_array = OpTypePointer Function %array "
      "%to_u32 = OpTypePointer Function %u32";
  const std::string body =
      "%v = OpVariable %to_array Function  %p = OpAccessChain %to_u32 %v {{%u0|%b}} "
      "%r = OpCopyObject %u32 %a";
  EXPECT_TRUE(differ(shader_function("u32", body, "", types), "index that is out of range"));
}

TEST(UndefinedBehaviour, OfAnAccessThroughANullPointerIsAFault) {
  const Pair pair = assembly(R"(
    OpCapability Shader  OpCapability Linkage  OpCapability VariablePointers
    OpExtension "SPV_KHR_variable_pointers"
    OpMemoryModel Logical GLSL450
    OpDecorate %f LinkageAttributes "f" Export
    %u32 = OpTypeInt 32 0  %to_u32 = OpTypePointer Workgroup %u32  %null = OpConstantNull %to_u32
    %signature = OpTypeFunction %u32 %u32
    %f = OpFunction %u32 None %signature  %a = OpFunctionParameter %u32  %entry = OpLabel
    {{|%unused = OpLoad %u32 %null}}
    OpReturnValue %a  OpFunctionEnd)");
  EXPECT_TRUE(differ(pair, "reaches outside its variable"));
}

TEST(UndefinedBehaviour, OfAConversionOutOfRangeIsAFault) {
  EXPECT_TRUE(differ(compute("{{|uint unused = uint(f[i]);}} out_u[i] = f[i] >= 0 && f[i] < 9 ? uint(f[i]) : 0;"),
                     "out of range"));
}

TEST(UndefinedBehaviour, OfANewPromiseNotToWrapIsAFault) {
  const std::string body = "%r = OpIAdd %u32 %a %b";
  EXPECT_TRUE(differ(shader_function("u32", body, "{{|OpDecorate %r NoSignedWrap}}"), "wraps"));
  EXPECT_TRUE(agree(shader_function("u32", body, "{{OpDecorate %r NoSignedWrap|}}")));
}

TEST(UndefinedBehaviour, OfABranchOnAnUndefinedValueIsAFault) {
  EXPECT_TRUE(
      differ(compute("bool b{{ = true|}}; if (b) out_u[i] = 1; else out_u[i] = 1;"), "depends on an undefined value"));
}

TEST(UndefinedBehaviour, OfReachingUnreachableIsAFault) {
  const std::string body = R"(
    %c = OpIEqual %bool %a %u1
    OpSelectionMerge %merge None
    OpBranchConditional %c %then %merge
    %then = OpLabel
    {{OpBranch %merge|OpUnreachable}}
    %merge = OpLabel
    %r = OpCopyObject %u32 %b)";
  EXPECT_TRUE(differ(shader_function("u32", body), "OpUnreachable is reached"));
}

TEST(EndlessLoop, InTheOriginalLeavesNoVerdict) {
  EXPECT_TRUE(have_no_verdict(compute("for (uint k = 0; k != 1; k += 2) out_u[i] = k;"), "limit on steps"));
}

TEST(EndlessLoop, InTheOptimizedModuleAloneIsAFault) {
  EXPECT_TRUE(differ(compute("for (uint k = 0; k != 5; k += {{1|2}}) out_u[i] = 1;"), "limit on steps"));
}

}  // namespace
}  // namespace hone::check::testing
