#include "analysis/loops.h"

#include <gtest/gtest.h>

#include <random>

#include "analysis/cache.h"
#include "analysis/ranges.h"
#include "core/loaded.h"
#include "passes/control_flow/unroll.h"

namespace hone {
namespace {

constexpr uint64_t unbounded = TripCount::unbounded;

/// A loop on `%i`, which tests after computing `%next`. `code` defines that and `%more`.
std::string counting_loop(const std::string& type, const std::string& start, const std::string& code,
                          const std::string& hint = "") {
  return "func %f(%n: " + type + ", %c: bool) -> void\nentry: Branch head\nhead: %i = Phi " + type +
         " [entry: " + start + "] [latch: %next]\n" + code +
         "\nBranchConditional %more latch done, merge done, continue latch " + hint +
         "\nlatch: Branch head\ndone: Return";
}

using Trips = std::pair<uint64_t, uint64_t>;

Trips trips_of(const std::string& text) {
  Loaded in(text);
  in.module.float_modes = find_float_modes(in.module, false);
  const TripCount trips = loops(in.function()).all()[0].trips;
  return {trips.least, trips.greatest};
}

Trips trips_of(const std::string& type, const std::string& start, const std::string& step, const std::string& test) {
  return trips_of(counting_loop(type, start, "%next = " + step + "\n" + test));
}

TEST(Loops, CountIntegersThatAreAddedMultipliedOrShifted) {
  EXPECT_EQ(trips_of("i32", "0", "IAdd i32 %i 1", "%more = SLessThan bool %i 1000000000"), Trips(1e9, 1e9));
  EXPECT_EQ(trips_of("i32", "10", "ISub i32 %i 3", "%more = SLessThanEqual bool -2 %next"), Trips(4, 4));
  EXPECT_EQ(trips_of("i32", "5", "IAdd i32 %i 1", "%more = SLessThan bool %i 5"), Trips(0, 0));
  EXPECT_EQ(trips_of("u32", "1u", "IMul u32 3u %i", "%more = ULessThan bool %i 100u"), Trips(5, 5));
  EXPECT_EQ(trips_of("u32", "64u", "ShiftRightLogical u32 %i u8(1)", "%more = INotEqual bool %i 0u"), Trips(7, 7));
}

TEST(Loops, CountRelaxedIntegersThatFitSixteenBits) {
  EXPECT_EQ(trips_of("i32", "2", "IAdd i32 %i -1 !RelaxedPrecision", "%more = SGreaterThan bool %i -3"), Trips(5, 5));
}

TEST(Loops, TakeAGreatestCountFromRanges) {
  const std::string step = "IAdd u32 %i 1u";
  EXPECT_EQ(trips_of("u32", "0u", step, "%few = BitwiseAnd u32 %n 3u\n%more = ULessThan bool %i %few"), Trips(0, 3));
  EXPECT_EQ(trips_of("u32", "0u", step, "%in = ULessThan bool %i 4u\n%more = LogicalAnd bool %c %in"), Trips(0, 4));
  EXPECT_EQ(trips_of("u32", "%n", "ShiftRightLogical u32 %i 4u", "%more = INotEqual bool %i 0u"), Trips(0, 8));
}

TEST(Loops, DoNotCountWhatMayNeverEnd) {
  const std::string step = "IAdd u32 %i 2u";
  EXPECT_EQ(trips_of("u32", "0u", step, "%more = INotEqual bool %i 5u").second, unbounded);
  EXPECT_EQ(trips_of("u32", "0u", step, "%more = ULessThan bool %i %n").second, unbounded);
  EXPECT_EQ(trips_of("u32", "0u", step, "%in = ULessThan bool %i 4u\n%more = LogicalOr bool %c %in").second, unbounded);
  EXPECT_EQ(trips_of("i32", "0", "IAdd i32 %i 30000 !RelaxedPrecision", "%more = SLessThan bool %i 70000").second,
            unbounded);
}

TEST(Loops, CountFloatsExactlyOnlyIfRoundingCannotMatter) {
  EXPECT_EQ(trips_of("f32", "-1.0", "FAdd f32 %i 0.5", "%more = FOrdLessThanEqual bool %i 1.0"), Trips(5, 5));
  EXPECT_EQ(trips_of("f32", "8.0", "FMul f32 %i 0.5", "%more = FOrdGreaterThan bool %i 1.0"), Trips(3, 3));
  EXPECT_EQ(trips_of("f32", "0.0", "FAdd f32 %i 0.1", "%more = FOrdLessThan bool %i 1.0"), Trips(10, 11));
  EXPECT_EQ(trips_of("f32", "16777216.0", "FAdd f32 %i 1.0", "%more = FOrdLessThan bool %i 16777220.0").second,
            unbounded);
}

TEST(Loops, ASecondExitLeavesOnlyTheGreatestCount) {
  Loaded in(R"(
    func %f(%c: bool) -> void
    entry:  Branch outer
    outer:  %i = Phi i32 [entry: 0] [latch: %i2]
            Branch inner, merge done, continue latch
    inner:  %j = Phi i32 [outer: 0] [inner: %j2]
            %j2 = IAdd i32 %j 1
            %again = SLessThan bool %j2 %i
            BranchConditional %again inner after, merge after, continue inner
    after:  BranchConditional %c quit on, merge on
    quit:   Return
    on:     Branch latch
    latch:  %i2 = IAdd i32 %i 1
            %more = SLessThan bool %i2 4
            BranchConditional %more outer done
    done:   Return)");
  const Loops& found = loops(in.function());
  ASSERT_EQ(found.all().size(), 2U);
  const Loop& outer = found.all()[0];
  EXPECT_EQ(outer.exit_count, 2U);
  EXPECT_EQ(outer.trips, (TripCount{0, 3}));
  EXPECT_EQ(outer.test, (LoopTest{in.block("latch"), in.block("outer"), {3, 3}}));
  EXPECT_EQ(outer.end, in.block("done")->index);
  ASSERT_EQ(found.inductions(outer).size(), 1U);
  EXPECT_EQ(found.inductions(outer)[0].next, in.value("i2"));
  EXPECT_EQ(found.all()[1].trips, (TripCount{0, 2}));
}

TEST(Loops, CountsAndRangesOfBytesAgreeWithRunningTheLoop) {
  using Byte = uint8_t;
  using Step = std::pair<const char*, int (*)(Byte, Byte)>;
  using Check = std::pair<const char*, bool (*)(Byte, Byte)>;
  const std::array<Step, 7> steps = {{
      {"IAdd", [](Byte a, Byte b) { return a + b; }},
      {"ISub", [](Byte a, Byte b) { return a - b; }},
      {"IMul", [](Byte a, Byte b) { return a * b; }},
      {"UDiv", [](Byte a, Byte b) { return a / b; }},
      {"ShiftLeftLogical", [](Byte a, Byte b) { return a << b; }},
      {"ShiftRightLogical", [](Byte a, Byte b) { return a >> b; }},
      {"ShiftRightArithmetic", [](Byte a, Byte b) { return static_cast<int8_t>(a) >> b; }},
  }};
  const std::array<Check, 6> checks = {{
      {"INotEqual", [](Byte a, Byte b) { return a != b; }},
      {"IEqual", [](Byte a, Byte b) { return a == b; }},
      {"ULessThan", [](Byte a, Byte b) { return a < b; }},
      {"UGreaterThanEqual", [](Byte a, Byte b) { return a >= b; }},
      {"SLessThanEqual", [](Byte a, Byte b) { return static_cast<int8_t>(a) <= static_cast<int8_t>(b); }},
      {"SGreaterThan", [](Byte a, Byte b) { return static_cast<int8_t>(a) > static_cast<int8_t>(b); }},
  }};
  std::mt19937 random(1);
  const auto any_byte = [&] {
    return static_cast<Byte>(random() % 2 == 0 ? random() : random() % 2 * 128 + random() % 9 - 4);
  };
  const auto spell = [](Byte number) { return "u8(" + std::to_string(number) + ")"; };
  unsigned exact_counts = 0;
  for (int round = 0; round < 6000; ++round) {
    const size_t kind = random() % 2 == 0 ? random() % 2 : random() % steps.size();
    const Check& check = checks[random() % checks.size()];
    const Byte start = any_byte();
    const Byte step = kind < 3 ? any_byte() : 1 + random() % 7;
    const Byte base = any_byte();
    const Byte slack = random() % 2 == 0 ? 0 : 3;
    const bool tests_next = random() % 2 == 0;
    const std::string text =
        counting_loop("u8", spell(start),
                      "%next = " + std::string(steps[kind].first) + " u8 %i " + spell(step) +
                          "\n%extra = BitwiseAnd u8 %n " + spell(slack) + "\n%bound = IAdd u8 %extra " + spell(base) +
                          "\n%more = " + check.first + (tests_next ? " bool %next" : " bool %i") + " %bound");
    Loaded in(text);
    const TripCount counted = loops(in.function()).all()[0].trips;
    const IntegerFacts range = Ranges(in.function(), dominance(in.function())).integer(in.value("i"), in.block("head"));
    exact_counts += counted.is_exact() ? 1 : 0;

    const Byte bound = base + (random() & slack);
    uint64_t trips = 0;
    for (Byte i = start; trips <= 256; ++trips) {
      ASSERT_EQ(Integers::join(range, Integers(8).exactly(i)), range) << text;
      const Byte next = steps[kind].second(i, step);
      if (!check.second(tests_next ? next : i, bound)) break;
      i = next;
    }
    if (trips > 256) trips = unbounded;
    ASSERT_TRUE(counted.least <= trips && trips <= counted.greatest) << text;
  }
  EXPECT_GT(exact_counts, 3000U);
}

TEST(Unrolling, StopsAtTheBudgetAndSaysSo) {
  const auto is_unrolled = [](const std::string& trips, UnrollBudget& budget) {
    Loaded in(counting_loop("i32", "0", "%next = IAdd i32 %i 1\n%more = SLessThan bool %i " + trips, "Unroll"));
    unroll_loops(in.function(), {Transformation::UnrollHinted}, budget);
    return loops(in.function()).all().empty();
  };
  UnrollBudget budget;
  EXPECT_TRUE(is_unrolled("100", budget));
  EXPECT_FALSE(is_unrolled("%n", budget));
  EXPECT_FALSE(budget.refused_hint);
  EXPECT_LT(budget.code, UnrollBudget::initial);
  EXPECT_FALSE(is_unrolled("1000000000", budget));
  EXPECT_TRUE(budget.refused_hint);
}

TEST(Unrolling, TakesATriangularNestOfAnyDepthInOneRun) {
  constexpr int depth = 12;
  std::string text = "func %f() -> void\nentry: %i0 = CopyObject i32 3\nBranch h1\n";
  const auto at_level = [](std::string lines, int level) {
    for (const auto& [mark, offset] : {std::pair('#', 0), std::pair('<', -1), std::pair('>', 1)}) {
      for (size_t at = 0; (at = lines.find(mark)) != std::string::npos;)
        lines.replace(at, 1, std::to_string(level + offset));
    }
    return lines;
  };
  for (int level = 1; level <= depth; ++level) {
    text += at_level("h#: %i# = Phi i32 [" + std::string(level == 1 ? "entry" : "h<") +
                         ": 1] [m>: %j#]\n%c# = SLessThanEqual bool %i# %i<\n" + "BranchConditional %c# " +
                         (level == depth ? "m>" : "h>") + " e#, merge e#, continue m> Unroll\n",
                     level);
  }
  for (int level = depth; level >= 1; --level) {
    text += at_level("m>: %j# = IAdd i32 %i# 1\nBranch h#\ne#: " + std::string(level == 1 ? "Return" : "Branch m#\n"),
                     level);
  }
  Loaded in(text);
  UnrollBudget budget;
  unroll_loops(in.function(), {Transformation::UnrollHinted}, budget);
  EXPECT_TRUE(std::ranges::none_of(in.function().blocks(), &Block::is_header));
}

}  // namespace
}  // namespace hone
