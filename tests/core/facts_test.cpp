// The arithmetic on sets of numbers, against every member of the sets.
#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

#include "analysis/float_facts.h"
#include "analysis/integer_facts.h"
#include "ir/constants.h"

namespace hone {
namespace {

using Outcome = std::optional<int64_t>;  // none if undefined

bool holds(const IntegerFacts& facts, int64_t number, unsigned width) {
  const uint64_t bits = low_bits(number, width);
  number = sign_extend(bits, width);
  return (bits & facts.zeros) == 0 && (~bits & facts.ones) == 0 && bits >= facts.unsigned_min &&
         bits <= facts.unsigned_max && number >= facts.signed_min && number <= facts.signed_max;
}

struct ByteSet {
  IntegerFacts facts;
  std::vector<int8_t> members;
};

ByteSet random_bytes(std::mt19937& random) {
  const Integers bytes(8);
  const uint64_t first = random() % 2 == 0 ? random() % 9 : random();
  const uint64_t spread = uint64_t{1} << random() % 9;
  ByteSet set{bytes.exactly(first), {}};
  for (unsigned count = random() % 4; count > 0; --count) {
    set.facts = Integers::join(set.facts, bytes.exactly(first + random() % spread));
  }
  for (int number = -128; number < 128; ++number) {
    if (holds(set.facts, number, 8)) set.members.push_back(static_cast<int8_t>(number));
  }
  return set;
}

Outcome apply(Op op, int8_t x, int8_t y, int8_t z) {
  const auto a = static_cast<uint8_t>(x);
  const auto b = static_cast<uint8_t>(y);
  const auto c = static_cast<uint8_t>(z);
  switch (op) {
    case Op::Not: return ~x;
    case Op::SNegate: return -x;
    case Op::GlslSAbs: return std::abs(x);
    case Op::GlslSSign: return x > 0 ? 1 : x < 0 ? -1 : 0;
    case Op::BitCount: return std::popcount(a);
    case Op::GlslFindILsb: return a == 0 ? -1 : std::countr_zero(a);
    case Op::GlslFindUMsb: return 7 - std::countl_zero(a);
    case Op::GlslFindSMsb: return 7 - (x < 0 ? std::countl_one(a) : std::countl_zero(a));
    case Op::UConvert: return a;
    case Op::SConvert: return x;
    case Op::IAdd: return x + y;
    case Op::ISub: return x - y;
    case Op::IMul: return x * y;
    case Op::UDiv: return b != 0 ? Outcome(a / b) : std::nullopt;
    case Op::UMod: return b != 0 ? Outcome(a % b) : std::nullopt;
    case Op::SDiv: return y != 0 && (x != -128 || y != -1) ? Outcome(x / y) : std::nullopt;
    case Op::SRem:
    case Op::SMod: return x >= 0 && y > 0 ? Outcome(x % y) : std::nullopt;
    case Op::ShiftLeftLogical: return b < 8 ? Outcome(a << b) : std::nullopt;
    case Op::ShiftRightLogical: return b < 8 ? Outcome(a >> b) : std::nullopt;
    case Op::ShiftRightArithmetic: return b < 8 ? Outcome(x >> b) : std::nullopt;
    case Op::BitwiseAnd: return a & b;
    case Op::BitwiseOr: return a | b;
    case Op::BitwiseXor: return a ^ b;
    case Op::GlslUMin: return std::min(a, b);
    case Op::GlslUMax: return std::max(a, b);
    case Op::GlslSMin: return std::min(x, y);
    case Op::GlslSMax: return std::max(x, y);
    case Op::GlslUClamp: return b <= c ? Outcome(std::clamp(a, b, c)) : std::nullopt;
    case Op::GlslSClamp: return y <= z ? Outcome(std::clamp(x, y, z)) : std::nullopt;
    case Op::BitFieldUExtract: return b + c <= 8 ? Outcome(low_bits(a >> b, c)) : std::nullopt;
    default: return b + c > 8 ? std::nullopt : Outcome(c == 0 ? 0 : sign_extend(a >> b, c));
  }
}

bool covers(const IntegerFacts& facts, Outcome result, unsigned width = 8) {
  return result ? holds(facts, *result, width) : facts == Integers(width).any();
}

TEST(IntegerFacts, UnaryOperationsHoldEveryResult) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const ByteSet a = random_bytes(random);
    for (const Op op : {Op::Not, Op::SNegate, Op::GlslSAbs, Op::GlslSSign, Op::BitCount, Op::GlslFindILsb,
                        Op::GlslFindUMsb, Op::GlslFindSMsb, Op::UConvert, Op::SConvert}) {
      for (const unsigned width : {5U, 8U, 64U}) {
        const IntegerFacts result = Integers(width).unary(op, a.facts, Integers(8));
        for (const int8_t x : a.members) ASSERT_TRUE(covers(result, apply(op, x, 0, 0), width)) << round;
      }
    }
  }
}

TEST(IntegerFacts, BinaryOperationsHoldEveryResult) {
  std::mt19937 random(2);
  for (int round = 0; round < 4000; ++round) {
    const ByteSet a = random_bytes(random);
    const ByteSet b = random_bytes(random);
    for (const Op op : {Op::IAdd, Op::ISub, Op::IMul, Op::UDiv, Op::UMod, Op::SDiv, Op::SRem, Op::SMod,
                        Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic, Op::BitwiseAnd,
                        Op::BitwiseOr, Op::BitwiseXor, Op::GlslUMin, Op::GlslUMax, Op::GlslSMin, Op::GlslSMax}) {
      const IntegerFacts result = Integers(8).binary(op, a.facts, b.facts);
      for (const int8_t x : a.members) {
        const auto is_covered = [&](int8_t y) { return covers(result, apply(op, x, y, 0)); };
        ASSERT_TRUE(std::ranges::all_of(b.members, is_covered)) << round << " " << static_cast<int>(op);
      }
    }
  }
}

TEST(IntegerFacts, ClampsAndFieldsHoldEveryResult) {
  std::mt19937 random(3);
  for (int round = 0; round < 4000; ++round) {
    const std::array sets = {random_bytes(random), random_bytes(random), random_bytes(random)};
    const auto pick = [&](const ByteSet& set) { return set.members[random() % set.members.size()]; };
    for (const Op op : {Op::GlslUClamp, Op::GlslSClamp, Op::BitFieldUExtract, Op::BitFieldSExtract}) {
      const IntegerFacts result = Integers(8).ternary(op, sets[0].facts, sets[1].facts, sets[2].facts);
      for (const int8_t x : sets[0].members) ASSERT_TRUE(covers(result, apply(op, x, pick(sets[1]), pick(sets[2]))));
    }
  }
}

template <class Number>
Order order_of(Number a, Number b) {
  return a < b ? Order::Less : a > b ? Order::Greater : a == b ? Order::Equal : Order::Unordered;
}

TEST(IntegerFacts, ComparisonsMissNoOrderAndNarrowingLosesNoMember) {
  std::mt19937 random(4);
  for (int round = 0; round < 2000; ++round) {
    const ByteSet a = random_bytes(random);
    const ByteSet b = random_bytes(random);
    for (auto op = static_cast<unsigned>(Op::IEqual); op <= static_cast<unsigned>(Op::SLessThanEqual); ++op) {
      const Comparison comparison = *comparison_of(static_cast<Op>(op));
      const Orders possible = Integers::orders(a.facts, b.facts, comparison.domain);
      const IntegerFacts narrowed = Integers(8).narrow(a.facts, comparison, b.facts);
      for (const int8_t x : a.members) {
        ASSERT_TRUE(std::ranges::all_of(b.members, [&](int8_t y) {
          const Order order = comparison.domain == Domain::Signed ? order_of(x, y) : order_of<uint8_t>(x, y);
          return possible.has(order) && (!comparison.holds.has(order) || holds(narrowed, x, 8));
        })) << round;
      }
    }
  }
}

TEST(IntegerFacts, WideSumsAndProductsWrap) {
  const Integers wide(64);
  const IntegerFacts top = wide.unsigned_between(UINT64_MAX - 1, UINT64_MAX);
  EXPECT_EQ(wide.binary(Op::IAdd, top, wide.exactly(2)), wide.unsigned_between(0, 1));
  EXPECT_EQ(wide.binary(Op::IAdd, wide.any(), wide.any()), wide.any());
  EXPECT_TRUE(holds(wide.binary(Op::IMul, top, top), 4, 64));
  EXPECT_TRUE(holds(wide.unary(Op::GlslSAbs, wide.any(), wide), INT64_MIN, 64));
}

bool holds(const FloatFacts& facts, double number) {
  if (std::isnan(number)) return facts.may_be_nan;
  return number >= facts.min && number <= facts.max && (!facts.is_integral || std::trunc(number) == number);
}

float random_float(std::mt19937& random) {
  constexpr std::array<float, 10> edges = {0, 1, 0.5F, 3, 0.1F, 1e-45F, 1.2e-38F, 3.4e38F, INFINITY, NAN};
  const float size = random() % 4 == 0 ? std::bit_cast<float>(static_cast<uint32_t>(random())) : edges[random() % 10];
  return random() % 2 == 0 ? size : -size;
}

float flushed(float number) { return std::fpclassify(number) == FP_SUBNORMAL ? 0 : number; }

TEST(FloatFacts, HoldEveryResultHoweverItIsRoundedOrFlushed) {
  std::mt19937 random(5);
  const Floats floats(32);
  for (int round = 0; round < 100'000; ++round) {
    std::array<float, 3> numbers{};
    std::array<FloatFacts, 3> sets{};
    for (size_t i = 0; i < 3; ++i) {
      const float number = random_float(random);
      const float other = random() % 2 == 0 ? number : random_float(random);
      sets[i] =
          Floats::join(floats.exactly(std::bit_cast<uint32_t>(number)), floats.exactly(std::bit_cast<uint32_t>(other)));
      numbers[i] = random() % 2 == 0 ? number : flushed(number);
    }
    const auto [a, b, c] = sets;
    const volatile float x = numbers[0];
    const volatile float y = numbers[1];
    const volatile float z = numbers[2];
    std::fesetround(std::array{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[round % 4]);
    const std::array<volatile float, 8> results = {
        x + y, x - y, x * y, x * x, x * y + z, std::fma(x, y, z), x / y, x - std::floor(x)};
    std::fesetround(FE_TONEAREST);
    const std::array facts = {floats.binary(Op::FAdd, a, b),          floats.binary(Op::FSub, a, b),
                              floats.binary(Op::FMul, a, b),          floats.square(a),
                              floats.ternary(Op::GlslFma, a, b, c),   floats.ternary(Op::GlslFma, a, b, c),
                              floats.approximate(Op::FDiv, a, b, {}), floats.unary(Op::GlslFract, a)};
    for (size_t i = 0; i < facts.size(); ++i) {
      ASSERT_TRUE(holds(facts[i], results[i]) && holds(facts[i], flushed(results[i]))) << round << " " << i;
    }
    ASSERT_TRUE(holds(floats.unary(Op::GlslFloor, a), std::floor(x)));
    ASSERT_TRUE(holds(floats.unary(Op::GlslRound, a), std::round(x)));
    ASSERT_TRUE(holds(floats.unary(Op::GlslFAbs, a), std::abs(x)));
    ASSERT_TRUE(holds(floats.binary(Op::GlslFMax, a, b), x < y ? y : x));
    ASSERT_TRUE(holds(floats.binary(Op::GlslFMin, a, b), x < y ? x : y));
    if (!std::isnan(x) && !std::isnan(y)) {
      ASSERT_TRUE(holds(floats.binary(Op::GlslNMin, a, b), std::fmin(x, y)));
    }

    const Order order = order_of(x, y);
    ASSERT_TRUE(Floats::orders(a, b).has(order));
    const Comparison some = *comparison_of(static_cast<Op>(static_cast<unsigned>(Op::FOrdEqual) + random() % 12));
    ASSERT_TRUE(holds(floats.narrow(a, some.holds.has(order) ? some : some.negated(), b), x)) << round;
  }
}

TEST(FloatFacts, ASumOfDoublesIsRoundedOutward) {
  const Floats doubles(64);
  const FloatFacts sum = doubles.binary(Op::FAdd, {1, 1, false}, {0x1p-80, 0x1p-80, false});
  EXPECT_EQ(sum, (FloatFacts{1, 1 + 0x1p-52, false}));
}

}  // namespace
}  // namespace hone
