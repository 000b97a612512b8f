#include "analysis/liveness.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/cache.h"
#include "analysis/pressure.h"
#include "core/loaded.h"

namespace hone {
namespace {

constexpr const char* summing_loop = R"(
  func %f(%n: u32, %v: vec4<f32>, %c: bool) -> f32
  entry:  %x = CompositeExtract f32 %v 0
          Branch head
  head:   %i = Phi u32 [entry: 0u] [next: %j]
          %s = Phi f32 [entry: %x] [next: %t]
          %more = ULessThan bool %i %n
          BranchConditional %more next done, merge done, continue next
  next:   %j = IAdd u32 %i 1u
          %t = FAdd f32 %s 1.0
          Branch head
  done:   BranchConditional %c yes no, merge unreachable
  yes:    ReturnValue %s
  no:     %w = CompositeExtract f32 %v 3
          ReturnValue %w
)";

bool is_live_at(const Liveness& live, Value value, uint32_t point) {
  return std::ranges::any_of(live.segments(value),
                             [&](Liveness::Segment segment) { return segment.from <= point && point < segment.to; });
}

bool is_live_in(const Liveness& live, Value value, const Block* block) {
  return is_live_at(live, value, live.entry_point(block));
}

bool overlap(const Liveness& live, Value a, Value b) {
  const auto starts_in = [&](Value inner, Value outer) {
    return std::ranges::any_of(live.segments(inner),
                               [&](auto segment) { return is_live_at(live, outer, segment.from); });
  };
  return starts_in(a, b) || starts_in(b, a);
}

class LivenessTest : public testing::Test {
 protected:
  void expect_live_in(const char* block, std::initializer_list<const char*> names) const {
    std::vector<Value> found;
    for (Value value{1}; value.index < in.module.size(); ++value.index) {
      if (is_live_in(live, value, in.block(block))) found.push_back(value);
    }
    std::vector<Value> expected;
    for (const char* name : names) expected.push_back(in.value(name));
    EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected)) << block;
  }
  bool interfere(const char* a, const char* b) const { return overlap(live, in.value(a), in.value(b)); }

  Loaded in{summing_loop};
  const Liveness& live = liveness(in.function());
};

TEST_F(LivenessTest, ValuesAreLiveAroundALoopAndOnlyInTheArmThatUsesThem) {
  expect_live_in("entry", {});
  expect_live_in("head", {"n", "v", "c"});
  expect_live_in("next", {"n", "v", "c", "i", "s"});
  expect_live_in("done", {"v", "c", "s"});
  expect_live_in("yes", {"s"});
  expect_live_in("no", {"v"});
  EXPECT_TRUE(is_live_at(live, in.value("n"), live.exit_point(in.block("next"))));
  EXPECT_FALSE(is_live_at(live, in.value("j"), live.exit_point(in.block("next"))));
}

TEST_F(LivenessTest, AResultCanTakeThePlaceOfItsLastOperand) {
  EXPECT_FALSE(interfere("i", "j"));
  EXPECT_FALSE(interfere("x", "s"));
  EXPECT_FALSE(interfere("i", "t"));
  EXPECT_TRUE(interfere("j", "s"));
  EXPECT_TRUE(interfere("i", "s"));
  EXPECT_TRUE(interfere("t", "n"));
}

TEST_F(LivenessTest, ThePeakCountsComponents) {
  EXPECT_EQ(live.peak_scalars(), 9U);  // n, v, c, i, s and more
  EXPECT_EQ(estimate_loop_pressure(in.function(), constructs(in.function()))[in.block("head")->index], 8U);
}

TEST_F(LivenessTest, ItIsKeptUntilAnEdit) {
  const uint32_t computations = in.function().analyses->computations;
  liveness(in.function());
  EXPECT_EQ(in.function().analyses->computations, computations);
  in.function().replace(in.value("w"), in.value("x"));
  EXPECT_FALSE(is_live_in(liveness(in.function()), in.value("v"), in.block("head")));
}

TEST(Liveness, ACycleMayHaveTwoWaysIn) {
  const Loaded in(R"(
    Capability Kernel
    func %f(%c: bool, %x: u32) -> u32
    entry:  BranchConditional %c left right
    left:   %y = Not u32 %x
            BranchConditional %c right done
    right:  Branch left
    done:   ReturnValue %y
  )");
  const Liveness& live = liveness(in.function());
  EXPECT_TRUE(is_live_in(live, in.value("x"), in.block("right")));
  EXPECT_FALSE(is_live_in(live, in.value("y"), in.block("right")));
  EXPECT_TRUE(overlap(live, in.value("x"), in.value("y")));
}

}  // namespace
}  // namespace hone
