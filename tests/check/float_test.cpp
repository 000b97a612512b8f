// The tolerance for floats: wide enough for all that fast math allows, and none where the module is strict.
#include <bit>
#include <cmath>

#include "check/pairs.h"
#include "check/run/float_format.h"

namespace hone::check::testing {
namespace {

const char* const reassociated = "{{(f[i] + f[i + 4]) + f[i + 8]|f[i] + (f[i + 4] + f[i + 8])}}";
const char* const fused = "{{f[i] * f[i + 4] + f[i + 8]|fma(f[i], f[i + 4], f[i + 8])}}";
const char* const by_reciprocal = "{{f[i] / 3.0|f[i] * (1.0 / 3.0)}}";

/// A compute shader that stores %r, which it makes from the floats %a and %b, under the given execution modes.
Pair under_modes(const std::string& modes, const std::string& body) {
  return assembly(R"(
    OpCapability Shader
    OpCapability DenormPreserve
    OpCapability DenormFlushToZero
    OpCapability SignedZeroInfNanPreserve
    OpCapability RoundingModeRTZ
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %buffer
    OpExecutionMode %main LocalSize 1 1 1
    )" + modes + R"(
    OpDecorate %r NoContraction
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpMemberDecorate %block 1 Offset 4
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    %void = OpTypeVoid
    %f32 = OpTypeFloat 32
    %f0 = OpConstant %f32 0
    %f1 = OpConstant %f32 1
    %minus_zero = OpConstant %f32 -0.0
    %tiny = OpConstant %f32 0x1p-140
    %below_one = OpConstant %f32 0x1.fffffep-1
    %block = OpTypeStruct %f32 %f32
    %pointer = OpTypePointer StorageBuffer %block
    %buffer = OpVariable %pointer StorageBuffer
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %both = OpLoad %block %buffer
    %a = OpCompositeExtract %f32 %both 0
    %b = OpCompositeExtract %f32 %both 1
    )" + body + R"(
    %result = OpCompositeConstruct %block %r %r
    OpStore %buffer %result
    OpReturn
    OpFunctionEnd)");
}

TEST(FastMath, AllowsRearranging) {
  for (const std::string expression : {reassociated, fused, by_reciprocal}) {
    EXPECT_TRUE(agree(compute("out_f[i] = " + expression + ";"))) << expression;
  }
}

TEST(FastMath, AllowsWhatCancellationMagnifies) {
  EXPECT_TRUE(agree(compute("out_f[i] = {{(f[i] + 4096.5) - 4096.5|f[i]}};")));
  EXPECT_TRUE(agree(compute("float x = f[i], y = f[i + 4]; out_f[i] = {{x * y - x * y|fma(x, y, -(x * y))}};")));
}

TEST(FastMath, AllowsAnExactCancellationToBeSplit) {
  EXPECT_TRUE(agree(compute("float big = 20 + (u[i] & 1); out_f[i] = {{(big - 20) + f[i]|big + (f[i] - 20)}};")));
}

TEST(FastMath, AllowsThatBesideACounterThatMustStayExact) {
  EXPECT_TRUE(agree(compute(R"(
    float one = 1 + (u[i] & 1), sum = 0;
    for (float k = 0; k != 3; k += 1) sum += k;
    out_f[i] = {{(one - 1) - 3.5450275|one - 4.5450277}};
    out_f[i + 4] = sum;)")));
}

TEST(FastMath, AllowsAProductOfMatricesToBeRegroupedThoughItsTermsCancel) {
  // The columns of b cancel in a * b, and swallow the small component in b * v.
  const std::string setting = "mat2 a = mat2(1, 0, -1, 0), b = mat2(1, 1, 2, 1); vec2 v = vec2(1e20, f[i]);";
  EXPECT_TRUE(agree(compute(setting + "out_f[i] = {{((a * b) * v)|(a * (b * v))}}.x;")));
  EXPECT_TRUE(differ(compute(setting + "out_f[i] = {{((a * b) * v)|((b * a) * v)}}.x;")));
}

TEST(FastMath, DoesNotBlurAFloatCounter) {
  EXPECT_TRUE(differ(compute("float s = 0; for (float k = 0; k {{<|<=}} 4; ++k) s += f[i]; out_f[i] = s;")));
}

TEST(FastMath, AllowsALongSumToBecomeAProduct) {
  EXPECT_TRUE(
      agree(compute("float s = 0; {{for (int k = 0; k < 300; ++k) s += f[i];|s = 300 * f[i];}} out_f[i] = s;")));
}

TEST(FastMath, AllowsRoundingToTipAComparison) {
  EXPECT_TRUE(agree(compute("if ({{f[i] / 7.0 * 7.0|f[i]}} < f[i]) out_u[i] = 1; else out_u[i] = 2; out_f[i] = 1;")));
}

TEST(FastMath, AllowsNanInfinityAndTheSignOfZeroToBeIgnored) {
  EXPECT_TRUE(agree(shader_function("f32", "%r = {{OpFMul %f32 %a %f0|OpCopyObject %f32 %f0}}")));
  EXPECT_TRUE(agree(
      shader_function("f32", "%c = {{OpFOrdLessThan|OpFUnordLessThan}} %bool %a %b  %r = OpSelect %f32 %c %f1 %f3")));
}

TEST(FastMath, DoesNotHideAnErrorOfAFewMillionths) {
  EXPECT_TRUE(differ(compute("out_f[i] = f[i] * {{1.1|1.100004}};")));
}

TEST(FastMath, DoesNotHideAnErrorInASmallValue) { EXPECT_TRUE(differ(compute("out_f[i] = f[i] * {{1e-20|2e-20}};"))); }

TEST(FastMath, DoesNotHideANewNan) { EXPECT_TRUE(differ(compute("out_f[i] = {{f[i] * f[i]|pow(f[i], 2.0)}};"))); }

TEST(FastMath, DoesNotBlurComparisonsOfInputs) {
  EXPECT_TRUE(differ(compute("for (uint k = i; k < 32; k += 4) out_u[k] = f[k] {{<|<=}} 0.5 ? 1 : 2;")));
}

TEST(NoContraction, ForbidsRearranging) {
  for (const std::string expression : {reassociated, fused, by_reciprocal}) {
    EXPECT_TRUE(differ(compute("precise float x = " + expression + "; out_f[i] = x;"))) << expression;
  }
}

TEST(Kernel, IsStrictUnlessAnInstructionSaysOtherwise) {
  const std::string body = "%r = {{OpFAdd %f32 %a %f0|OpFMul %f32 %a %f1}}";
  EXPECT_TRUE(differ(kernel_function("f32", body), "is 0 in the original and -0"));
  EXPECT_TRUE(agree(kernel_function("f32", body, "OpDecorate %r FPFastMathMode NSZ")));
}

TEST(Kernel, StillHasApproximateFunctions) {
  const std::string body = "%r = {{OpExtInst %f32 %std exp %f1|OpCopyObject %f32 %e}}";
  EXPECT_TRUE(agree(kernel_function("f32", body, "", "%e = OpConstant %f32 2.718282")));
  EXPECT_TRUE(differ(kernel_function("f32", body, "", "%e = OpConstant %f32 2.7183")));
}

TEST(FloatControls, PreserveTheSignOfZero) {
  const std::string body = "%r = OpFAdd %f32 %minus_zero {{%f0|%minus_zero}}";
  EXPECT_TRUE(agree(under_modes("", body)));
  EXPECT_TRUE(differ(under_modes("OpExecutionMode %main SignedZeroInfNanPreserve 32", body)));
}

TEST(FloatControls, DecideWhatBecomesOfDenormals) {
  const std::string flushes = "%r = OpFMul %f32 {{%tiny|%f0}} %f1";
  EXPECT_TRUE(agree(under_modes("", flushes)));
  EXPECT_TRUE(differ(under_modes("OpExecutionMode %main DenormPreserve 32", flushes)));
  const std::string keeps = "%r = {{OpFMul %f32 %tiny %f1|OpCopyObject %f32 %tiny}}";
  EXPECT_TRUE(differ(under_modes("OpExecutionMode %main DenormFlushToZero 32", keeps)));
}

TEST(FloatControls, RoundTowardsZero) {
  const std::string body = "%r = {{OpFSub %f32 %f1 %tiny|OpFMul %f32 %below_one %f1}}";
  EXPECT_TRUE(
      agree(under_modes("OpExecutionMode %main RoundingModeRTZ 32 OpExecutionMode %main DenormPreserve 32", body)));
  EXPECT_TRUE(differ(under_modes("", body)));
}

TEST(Bfloat16, IsNoHalf) {
  if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "this glslang has no bfloat16";
  const std::string extension = "#extension GL_EXT_bfloat16 : require\n";

  EXPECT_TRUE(agree(compute("float n = u[i] % 256 * 1024; out_f[i] = {{float(bfloat16_t(n))|n}};", extension)));
  EXPECT_TRUE(differ(compute("float n = u[i] % 256 * 1024; out_f[i] = {{float(bfloat16_t(n))|n + 1}};", extension)));
}

TEST(FloatFormat, EveryNarrowValueSurvivesARoundTrip) {
  for (const Scalar format : {Scalar::E4M3, Scalar::E5M2, Scalar::BF16, Scalar::F16}) {
    for (uint64_t bits = 0; bits <= low_bits(bit_width(format)); ++bits) {
      const double value = decode_float(bits, format);
      const uint64_t again = encode_float(value, format);
      ASSERT_TRUE(std::isnan(value) ? std::isnan(decode_float(again, format)) : again == bits) << bits;
    }
  }
}

TEST(FloatFormat, Bfloat16IsTheTopOfAFloat) {
  for (uint32_t bits = 0; bits <= 0x7F80; ++bits) {
    ASSERT_EQ(decode_float(bits, Scalar::BF16), std::bit_cast<float>(bits << 16));
  }
}

TEST(FloatFormat, HalvesRoundInEveryMode) {
  EXPECT_EQ(encode_float(1, Scalar::F16), 0x3C00U);
  EXPECT_EQ(round_float(2049, Scalar::F16), 2048);
  EXPECT_EQ(round_float(2051, Scalar::F16), 2052);
  EXPECT_EQ(round_float(2049, Scalar::F16, FPRoundingMode::RTE, 1e-30), 2050);
  EXPECT_EQ(round_float(-2049, Scalar::F16, FPRoundingMode::RTN), -2050);
  EXPECT_EQ(round_float(-2049, Scalar::F16, FPRoundingMode::RTP), -2048);
  EXPECT_EQ(round_float(2048, Scalar::F16, FPRoundingMode::RTZ, -1e-30), 2047);
  EXPECT_EQ(round_float(65520, Scalar::F16), INFINITY);
  EXPECT_EQ(round_float(1e9, Scalar::F16, FPRoundingMode::RTZ), 65504);
  EXPECT_EQ(round_float(0x1.8p-25, Scalar::F16), 0x1p-24);
}

}  // namespace
}  // namespace hone::check::testing
