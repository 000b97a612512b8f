#include "ir/speculation.h"

#include <gtest/gtest.h>

#include "core/loaded.h"

namespace hone {
namespace {

constexpr const char* instructions = R"(
  %Row = TypeArray u32 4u !ArrayStride 16
  %Data = TypeStruct %Row !Block !0:Offset 0
  %uniform = Variable ptr<Uniform, %Data> !DescriptorSet 0 !Binding 0
  %buffer = Variable ptr<StorageBuffer, %Data> !DescriptorSet 0 !Binding 1
  func %f(%n: i32, %x: f32, %v: vec2<i32>, %whole: %Data)
  entry:  %by_three = SDiv i32 %n 3
          %by_all_ones = UMod u32 7u 4294967295u
          %by_minus_one = SRem vec2<i32> %v vec2<i32>(2, -1)
          %by_zero = SDiv vec2<i32> %v vec2<i32>(2, 0)
          %by_unknown = SDiv i32 3 %n
          %shift = ShiftLeftLogical i32 1 %n
          %truncation = ConvertFToS i32 %x
          %component = VectorExtractDynamic i32 %v %n
          %slope = DPdx f32 %x
          %sine = GlslSin f32 %x
          %agreed = GlslCos f32 %x !Uniform
          %sum = IAdd vec2<i32> %v %v
          %member = CompositeExtract i32 %v 0
          %last = AccessChain ptr<Uniform, u32> %uniform 0 3
          %past = AccessChain ptr<Uniform, u32> %uniform 0 4
          %any = AccessChain ptr<Uniform, u32> %uniform 0 %n
          %shared = AccessChain ptr<StorageBuffer, u32> %buffer 0 3
          %at_last = Load u32 %last
          %at_any = Load u32 %any
          %at_shared = Load u32 %shared
          %watched = Load u32 %last Volatile
          Return
)";

TEST(Speculation, OnlyWhatIsDefinedForAllOperandsMayRunEarly) {
  const Loaded in(instructions);
  for (const char* name : {"by_three", "by_all_ones", "shift", "sine", "last", "shared", "at_last"})
    EXPECT_TRUE(can_speculate(in.module, in.value(name))) << name;
  for (const char* name : {"by_minus_one", "by_zero", "by_unknown", "truncation", "component", "slope", "past", "any",
                           "at_any", "at_shared", "watched", "agreed"})
    EXPECT_FALSE(can_speculate(in.module, in.value(name))) << name;
}

TEST(Speculation, CostFollowsComponentsAndUnits) {
  const Loaded in(instructions);
  const auto price = [&](const char* name) { return cost(in.module, in.value(name)); };
  EXPECT_EQ(price("member"), 0U);
  EXPECT_EQ(price("last"), 0U);
  EXPECT_EQ(price("sum"), 2 * price("shift"));
  EXPECT_GT(price("sine"), price("shift"));
  EXPECT_GT(price("by_unknown"), price("by_three"));
  EXPECT_GT(price("at_shared"), price("at_last"));
  EXPECT_EQ(scalar_count(in.module, in.module.type(in.value("whole"))), 4U);
}

}  // namespace
}  // namespace hone
