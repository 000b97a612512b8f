#include "passes/values/arithmetic.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <random>

namespace hone {
namespace {

using Bits = std::optional<uint64_t>;

Bits integer(Op op, uint64_t a, uint64_t b, unsigned width) {
  return evaluate_integer(op, std::array<Scalar, 2>{{{a, width}, {b, width}}});
}

Bits real(Op op, uint64_t a, uint64_t b, unsigned width, bool rounds_to_nearest = true) {
  return evaluate_float(op, std::array<Scalar, 2>{{{a, width}, {b, width}}}, width, rounds_to_nearest);
}

Bits convert(Op op, uint64_t a, unsigned from, unsigned to) {
  return evaluate_float(op, std::array<Scalar, 1>{{{a, from}}}, to, true);
}

uint64_t bits(float x) { return std::bit_cast<uint32_t>(x); }

TEST(IntegerArithmetic, SignedDivisionOfAllBytesMatchesItsDefinition) {
  for (int a = -128; a < 128; ++a) {
    for (int b = -128; b < 128; ++b) {
      const auto result = [&](Op op) { return integer(op, static_cast<uint8_t>(a), static_cast<uint8_t>(b), 8); };
      if (b == 0 || (a == -128 && b == -1)) {
        ASSERT_FALSE(result(Op::SDiv) || result(Op::SRem) || result(Op::SMod));
        continue;
      }
      const auto floored = static_cast<int>(std::floor(static_cast<double>(a) / b));
      ASSERT_EQ(static_cast<int8_t>(result(Op::SDiv).value()), a / b);
      ASSERT_EQ(static_cast<int8_t>(result(Op::SRem).value()), a % b);
      ASSERT_EQ(static_cast<int8_t>(result(Op::SMod).value()), a - b * floored);
    }
  }
}

TEST(IntegerArithmetic, DeclinesWhatIsUndefined) {
  EXPECT_FALSE(integer(Op::UDiv, 1, 0, 32));
  EXPECT_FALSE(integer(Op::UMod, 1, 0, 64));
  EXPECT_FALSE(integer(Op::SDiv, uint64_t{1} << 63, UINT64_MAX, 64));
  EXPECT_FALSE(integer(Op::ShiftLeftLogical, 1, 32, 32));
  EXPECT_FALSE(integer(Op::ShiftRightArithmetic, 1, 64, 64));
  EXPECT_EQ(integer(Op::ShiftRightArithmetic, uint64_t{1} << 63, 63, 64), UINT64_MAX);
}

TEST(FloatArithmetic, SinglePrecisionIsCorrectlyRounded) {
  std::mt19937 random(1);
  const auto moderate = [&] {
    return std::bit_cast<float>(static_cast<uint32_t>((random() & 0x87FFFFFF) | 0x38000000));
  };
  for (int i = 0; i < 20000; ++i) {
    const float a = moderate();
    const float b = moderate();
    ASSERT_EQ(real(Op::FAdd, bits(a), bits(b), 32), bits(a + b));
    ASSERT_EQ(real(Op::FSub, bits(a), bits(b), 32), bits(a - b));
    ASSERT_EQ(real(Op::FMul, bits(a), bits(b), 32), bits(a * b));
    ASSERT_EQ(real(Op::FDiv, bits(a), bits(b), 32), bits(a / b));
  }
}

TEST(FloatArithmetic, EveryNormalHalfSurvivesWideningAndTiesGoToEven) {
  for (uint64_t half = 0x0400; half < 0x7BFF; ++half) {
    const uint64_t wide = convert(Op::FConvert, half, 16, 32).value();
    constexpr uint64_t half_a_step = 1U << 12;
    ASSERT_EQ(convert(Op::FConvert, wide, 32, 16), half);
    ASSERT_EQ(convert(Op::FConvert, wide + half_a_step - 1, 32, 16), half);
    ASSERT_EQ(convert(Op::FConvert, wide + half_a_step, 32, 16), half + half % 2);
    ASSERT_EQ(convert(Op::FConvert, wide + half_a_step + 1, 32, 16), half + 1);
  }
  EXPECT_EQ(convert(Op::FConvert, 0xC200, 16, 32), bits(-3.0F));
}

TEST(FloatArithmetic, DeclinesWhatDependsOnTheDevice) {
  EXPECT_FALSE(real(Op::FAdd, 1, bits(1.0F), 32));                  // a denormal operand
  EXPECT_FALSE(real(Op::FMul, bits(1e-30F), bits(1e-10F), 32));     // a denormal result
  EXPECT_FALSE(real(Op::FMul, bits(1e30F), bits(1e30F), 32));       // overflow
  EXPECT_FALSE(real(Op::FOrdEqual, 0x7FC00000, 0x7FC00000, 32));    // NaN
  EXPECT_FALSE(real(Op::GlslFMin, bits(0.0F), bits(-0.0F), 32));    // either zero
  EXPECT_FALSE(real(Op::FAdd, bits(1.0F), bits(2.0F), 32, false));  // another rounding mode
  EXPECT_EQ(real(Op::GlslFMax, bits(1.0F), bits(2.0F), 32, false), bits(2.0F));
}

TEST(FloatArithmetic, ConvertsIntegersOnlyWithinRange) {
  EXPECT_EQ(convert(Op::ConvertFToS, bits(-2147483648.0F), 32, 32).value() & UINT32_MAX, 0x80000000U);
  EXPECT_FALSE(convert(Op::ConvertFToS, bits(2147483648.0F), 32, 32));
  EXPECT_EQ(convert(Op::ConvertFToU, bits(-0.5F), 32, 32), 0U);
  EXPECT_FALSE(convert(Op::ConvertFToU, bits(-1.0F), 32, 32));
  EXPECT_EQ(convert(Op::ConvertSToF, 0xFF, 8, 32), bits(-1.0F));
  EXPECT_EQ(convert(Op::ConvertUToF, 0xFFFFFFFF, 32, 32), bits(4294967296.0F));
  EXPECT_FALSE(convert(Op::ConvertUToF, 70000, 32, 16));
}

}  // namespace
}  // namespace hone
