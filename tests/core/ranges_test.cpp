#include "analysis/ranges.h"

#include <gtest/gtest.h>

#include "analysis/cache.h"
#include "core/loaded.h"

namespace hone {
namespace {

using Span = std::pair<int64_t, int64_t>;
constexpr Span any_int = {INT32_MIN, INT32_MAX};
constexpr Span undecided = {0, 1};

class Asked {
 public:
  explicit Asked(const std::string& text) : in_(text), ranges_(function(in_), dominance(in_.function())) {}

  /// In the value's own block, unless another is named.
  IntegerFacts integer(const std::string& name, const std::string& block = "") {
    return ranges_.integer(in_.value(name), in_.block(block.empty() ? name : block));
  }
  FloatFacts floating(const std::string& name, const std::string& block = "") {
    return ranges_.floating(in_.value(name), in_.block(block.empty() ? name : block));
  }
  Span as_signed(const std::string& name, const std::string& block = "") {
    const IntegerFacts facts = integer(name, block);
    return {facts.signed_min, facts.signed_max};
  }
  Span as_unsigned(const std::string& name, const std::string& block = "") {
    const IntegerFacts facts = integer(name, block);
    return {facts.unsigned_min, facts.unsigned_max};
  }

 private:
  static Function& function(Loaded& in) {
    in.module.float_modes = find_float_modes(in.module, false);
    return in.function();
  }

  Loaded in_;
  Ranges ranges_;
};

TEST(Ranges, FollowIntegerArithmetic) {
  Asked in(R"(
    func %f(%x: i32, %n: i32) -> void
    entry:  %low = BitwiseAnd i32 %x 15
            %scaled = IMul i32 %low -4
            %set = BitwiseOr i32 %x 64
            %bit = BitwiseAnd i32 %set 64
            %clear = IEqual bool %bit 0
            %poison = ShiftRightLogical i32 %low %n
            %shifted = ShiftRightLogical i32 %low %low
            %crossed = GlslSClamp i32 %x 0 %n
            %short = IMul i32 %low 4000 !RelaxedPrecision
            %fits = IMul i32 %low 2000 !RelaxedPrecision
            Return)");
  EXPECT_EQ(in.as_signed("scaled"), Span(-60, 0));
  EXPECT_EQ(in.integer("scaled").zeros, 3U);
  EXPECT_EQ(in.as_unsigned("clear"), Span(0, 0));
  EXPECT_EQ(in.as_signed("poison"), any_int);
  EXPECT_EQ(in.as_signed("shifted"), Span(0, 15));
  EXPECT_EQ(in.as_signed("crossed"), any_int);
  EXPECT_EQ(in.as_signed("short"), any_int);
  EXPECT_EQ(in.as_signed("fits"), Span(0, 30000));
}

TEST(Ranges, LearnFromTheConditionsAbove) {
  Asked in(R"(
    func %f(%x: i32, %n: i32) -> void
    entry:  %negative = SLessThan bool %x 0
            %large = SGreaterThan bool %x 9
            %huge = SGreaterThan bool %x 99
            %outside = LogicalOr bool %negative %large
            %capped = Select i32 %large 9 %x
            BranchConditional %outside out in, merge join
    out:    Branch join
    in:     %small = ULessThan bool %x 10
            %below = SLessThan bool %x %n
            BranchConditional %below inner rest, merge rest
    inner:  %above = SLessThanEqual bool %n %x
            %unsigned = ULessThan bool %n %x
            Branch rest
    rest:   Branch join
    join:   %either = Phi i32 [out: -1] [rest: %x]
            Return)");
  EXPECT_EQ(in.as_signed("x", "in"), Span(0, 9));
  EXPECT_EQ(in.as_signed("x", "out"), any_int);
  EXPECT_EQ(in.as_signed("x", "join"), any_int);
  EXPECT_EQ(in.as_unsigned("small"), Span(1, 1));
  EXPECT_EQ(in.as_unsigned("huge"), undecided);
  EXPECT_EQ(in.as_unsigned("huge", "inner"), Span(0, 0));
  EXPECT_EQ(in.as_unsigned("above"), Span(0, 0));
  EXPECT_EQ(in.as_signed("either"), Span(-1, 9));
  EXPECT_EQ(in.as_signed("capped"), Span(INT32_MIN, 9));
}

TEST(Ranges, LearnNothingAboutWhatIsUndefined) {
  Asked in(R"(
    func %f(%c: bool) -> void
    entry:  %small = ULessThan bool u32(undef) 4u
            %chosen = Select u32 %small u32(undef) 0u
            %square = FMul f32 f32(undef) f32(undef)
            BranchConditional %c then join, merge join
    then:   Branch join
    join:   %maybe = Phi i32 [entry: 1] [then: i32(undef)]
            Return)");
  EXPECT_EQ(in.as_signed("chosen"), any_int);
  EXPECT_EQ(in.as_signed("maybe"), any_int);
  EXPECT_EQ(in.floating("square"), FloatFacts{});
}

TEST(Ranges, BoundInductionVariablesOnlyWhereTheyCannotWrap) {
  Asked in(R"(
    func %f(%n: i32) -> void
    entry:  Branch head
    head:   %i = Phi i32 [entry: 0] [next: %i2]
            %free = Phi i32 [entry: 1] [next: %free2]
            %ring = Phi i32 [entry: 0] [next: %ring3]
            %t = Phi f32 [entry: 0.0] [next: %t2]
            %more = SLessThan bool %i %n
            BranchConditional %more next between, merge between, continue next
    next:   %i2 = IAdd i32 %i 1
            %free2 = IAdd i32 %free 4
            %ring2 = IAdd i32 %ring 1
            %ring3 = BitwiseAnd i32 %ring2 7
            %t2 = FAdd f32 %t 1.0
            Branch head
    between: Branch again
    again:  %k = Phi i32 [between: 8] [again: %k2]
            %k2 = ISub i32 %k 2
            %on = SGreaterThan bool %k2 0
            BranchConditional %on again done, merge done, continue again
    done:   Return)");
  EXPECT_EQ(in.as_signed("i"), Span(0, INT32_MAX));
  EXPECT_LT(in.integer("free").signed_min, 0);
  EXPECT_EQ(in.integer("free").ones, 1U);
  EXPECT_EQ(in.as_signed("ring"), Span(0, 7));
  EXPECT_EQ(in.floating("t"), (FloatFacts{0, FloatFacts{}.max, false, true}));
  EXPECT_GT(in.integer("k").signed_min, 0);
  EXPECT_EQ(in.integer("k").signed_max, 8);
}

std::string compute_shader(const std::string& head) {
  return "EntryPoint GLCompute %f \"f\" %index %id\n" + head + R"(
    %index = Variable ptr<Input, u32> !BuiltIn LocalInvocationIndex
    %id = Variable ptr<Input, vec3<u32>> !BuiltIn LocalInvocationId
    func %f() -> void
    entry:  %flat = Load u32 %index
            %all = Load vec3<u32> %id
            %y = CompositeExtract u32 %all 1
            %pz = AccessChain ptr<Input, u32> %id 2u
            %z = Load u32 %pz
            Return)";
}

TEST(Ranges, KnowTheWorkgroupSize) {
  Asked in(compute_shader("ExecutionMode %f LocalSize 8 4 1"));
  EXPECT_EQ(in.as_signed("flat"), Span(0, 31));
  EXPECT_EQ(in.as_signed("y"), Span(0, 3));
  EXPECT_EQ(in.as_signed("z"), Span(0, 0));
}

TEST(Ranges, TakeTheLargestWorkgroupOfAllEntryPoints) {
  const std::string other = "EntryPoint GLCompute %g \"g\"\nExecutionMode %f LocalSize 8 4 1\n";
  const std::string body = "\nfunc %g() -> void\nstart: Return";
  EXPECT_EQ(Asked(compute_shader(other + "ExecutionMode %g LocalSize 1 1 64") + body).as_signed("z"), Span(0, 63));
  EXPECT_EQ(Asked(compute_shader(other) + body).as_signed("z"), any_int);
}

TEST(Ranges, TakeNoBoundFromASpecializedWorkgroupSize) {
  Asked in(compute_shader(R"(ExecutionMode %f LocalSize 1 1 1
    %width = SpecConstant u32 1 !SpecId 0
    %size = SpecConstantComposite vec3<u32> %width 2u 1u !BuiltIn WorkgroupSize)"));
  EXPECT_EQ(in.as_signed("flat"), any_int);
  EXPECT_EQ(in.as_signed("y"), Span(0, 1));
}

TEST(Ranges, FollowFloatsAndStayHonestAboutNan) {
  Asked in(R"(
    func %f(%x: f32, %y: f32, %n: u8) -> void
    entry:  %a = GlslFClamp f32 %x 0.0 1.0
            %b = GlslNClamp f32 %y 0.0 1.0
            %product = FMul f32 %a %b
            %square = FMul f32 %x %x
            %wave = GlslSin f32 %b
            %precise = GlslSin f32 %b !NoContraction
            %whole = ConvertUToF f32 %n
            %large = FMul f32 %whole 1000.0 !RelaxedPrecision
            %back = ConvertFToS i32 %whole
            %unsure = ConvertFToS i32 %a
            %negative = FOrdLessThan bool %square 0.0
            %positive = FOrdGreaterThanEqual bool %square 0.0
            %less = FOrdLessThan bool %x 2.0
            BranchConditional %less then else, merge unreachable
    then:   Return
    else:   Return)");
  constexpr double infinite = FloatFacts{}.max;
  EXPECT_EQ(in.floating("b"), (FloatFacts{0, 1, false}));
  EXPECT_EQ(in.floating("product"), (FloatFacts{0, 1, true}));
  EXPECT_EQ(in.floating("wave"), (FloatFacts{-1, 1, false}));
  EXPECT_EQ(in.floating("precise"), FloatFacts{});
  EXPECT_EQ(in.floating("large"), (FloatFacts{0, infinite, false, true}));
  EXPECT_EQ(in.as_signed("back"), Span(0, 255));
  EXPECT_EQ(in.as_signed("unsure"), any_int);
  EXPECT_EQ(in.as_unsigned("negative"), Span(0, 0));
  EXPECT_EQ(in.as_unsigned("positive"), undecided);
  EXPECT_EQ(in.floating("x", "then"), (FloatFacts{-infinite, 2 - 0x1p-23, false}));
  EXPECT_EQ(in.floating("x", "else"), (FloatFacts{2, infinite, true}));
}

// With both ends 3, a device's x * (1 - t) + y * t can be just below 3.
TEST(Ranges, LetAMixRoundPastItsEndsButKeepItsSign) {
  Asked in(R"(
    func %f(%x: f32) -> void
    entry:  %t = GlslNClamp f32 %x 0.0 1.0
            %level = GlslFMix f32 3.0 3.0 %t
            %whole = ConvertFToS i32 %level
            %rising = GlslFMix f32 0.0 5.0 %t
            Return)");
  EXPECT_EQ(in.as_signed("whole"), Span(2, 3));
  EXPECT_EQ(in.floating("rising").min, 0);
  EXPECT_GT(in.floating("rising").max, 5);
}

TEST(Ranges, ForgetWhatAFreedomGaveOnceItIsGone) {
  Loaded in("func %f(%x: f32) -> f32\nentry: %wave = GlslSin f32 %x\nReturnValue %wave");
  in.module.float_modes = find_float_modes(in.module, false);
  Ranges ranges(in.function(), dominance(in.function()));
  EXPECT_EQ(ranges.floating(in.value("wave"), in.block("entry")).max, 1);
  in.function().set_flags(in.value("wave"), in.module[in.value("wave")].flags | Flags{Flag::Invariant});
  EXPECT_EQ(ranges.floating(in.value("wave"), in.block("entry")), FloatFacts{});
}

TEST(Ranges, AStrictComparisonWithZeroMayHaveFlushedADenormal) {
  Asked in(R"(
    func %f(%x: f32) -> void
    entry:  %zero = FOrdEqual bool %x 0.0 !NoContraction
            BranchConditional %zero then else, merge unreachable
    then:   Return
    else:   Return)");
  EXPECT_EQ(in.floating("x", "then"), (FloatFacts{-0x1p-126, 0x1p-126, false}));
}

TEST(Ranges, WalkLongChainsWithoutRecursion) {
  constexpr int length = 20'000;
  std::string text = "func %f(%x: i32) -> void\nb0: %v0 = BitwiseAnd i32 %x 1\n";
  for (int i = 1; i <= length; ++i) {
    const std::string now = std::to_string(i);
    const std::string before = std::to_string(i - 1);
    text += "%c" + now + " = IEqual bool %x " + now + "\nBranchConditional %c" + now + " r" + now + " b" + now +
            ", merge b" + now + "\nr" + now + ": Return\nb" + now + ": %v" + now + " = IAdd i32 %v" + before + " 1\n";
  }
  EXPECT_EQ(Asked(text + "Return").as_signed("v" + std::to_string(length)), Span(length, length + 1));
}

}  // namespace
}  // namespace hone
