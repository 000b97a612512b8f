// The printer and the parser agree with each other, and the parser with the Khronos assembler.
#include <gmock/gmock.h>

#include "filetests/listing.h"
#include "filetests/parser.h"
#include "samples/samples.h"

namespace hone::filetests {
namespace {

using testing::HasSubstr;

Words parse(const std::string& text) { return parse_module(split_lines(text)); }

/// Adds the lines that the printer always starts with, and expects to get the same text back.
void expect_round_trip(const std::string& text) {
  const std::string whole = "version 1.6\nCapability Shader\nCapability Linkage\nMemoryModel Logical GLSL450" + text;
  EXPECT_EQ(print_words(parse(whole)), whole);
}

std::string syntax_error(const std::string& text) {
  try {
    parse(text);
    return "";
  } catch (const SyntaxError& error) {
    return std::to_string(error.line) + ": " + error.what();
  }
}

TEST(TextForm, RoundTripsTypesConstantsAndDecorations) {
  expect_round_trip(R"(
%size = SpecConstant u32 4 !SpecId 7
%twice = SpecConstantOp u32 IMul %size 2u
%list = TypeArray mat2<vec3<f32>> %twice !ArrayStride 32
%pair = TypeStruct f32 vec2<i32> !0:Name "first" !1:Offset 8 !1:UserSemantic "a\"b\\c\n\xc3\xa9"
%floats = TypeStruct f32 f32 f32 f16 f16 f64
%others = TypeStruct i8 u64 i64 bool
%a = Variable ptr<Private, %pair> %pair(-0.0, vec2<i32>(-2147483648, 7)) !RelaxedPrecision
%b = Variable ptr<Private, %list> %list(null)
%c = Variable ptr<Private, %floats> %floats(1e-45, f32(0x7fc00001), 0.1, f16(-1.5), f16(5.9604645e-08), f64(0.1))
%d = Variable ptr<Private, %others> %others(i8(-3), u64(18446744073709551615), i64(-1), true)

func %f(%x: f32 !RelaxedPrecision, %p: ptr<Function, f32>) -> f32 DontInline|Pure !LinkageAttributes "f" Export
entry:  %y = GlslFMax f32 %x f32(undef) !NoContraction
        Store %p %y Volatile|Aligned 4
        ReturnValue %y
)");
}

TEST(TextForm, RoundTripsControlFlow) {
  expect_round_trip(R"(

func %f(%c: bool, %x: i64) -> u32 !LinkageAttributes "f" Export
entry:  Branch head
head:   %i = Phi u32 [entry: 0u] [next: %j]
        BranchConditional %c body done 9 1, merge done, continue next Unroll|MaxIterations 4
body:   Switch %x joined [-5000000000: one] [2: one], merge joined DontFlatten
one:    Branch joined
joined: Branch next
next:   %j = IAdd u32 %i 1u
        Branch head
done:   BranchConditional %c yes no, merge unreachable
yes:    ReturnValue %i
no:     Kill
)");
}

TEST(TextForm, RoundTripsALoopThatNeverContinues) {
  expect_round_trip(R"(

func %f() -> u32 !LinkageAttributes "f" Export
entry:  Branch head
head:   %i = Phi u32 [entry: 3u]
        Branch body, merge unreachable, continue unreachable
body:   ReturnValue %i
)");
}

TEST(TextForm, RoundTripsLines) {
  expect_round_trip(R"(
%file = String "a.frag"

func %f(%x: u32) -> u32 !LinkageAttributes "f" Export
entry:  %y = Not u32 %x @Line %file 3 1
        %z = Not u32 %y
        ReturnValue %z @Line %file 4 2
)");
}

TEST(TextForm, RoundTripsATypeThatPointsToItself) {
  expect_round_trip(R"(
TypeForwardPointer %link PhysicalStorageBuffer
%node = TypeStruct %link u32
%link = TypePointer PhysicalStorageBuffer %node
)");
}

TEST(TextForm, RoundTripsARealShader) {
  const Words words = samples::example_shader();
  const Words parsed = parse(print_words(words));
  EXPECT_TRUE(samples::is_valid_for_vulkan(parsed));
  EXPECT_EQ(difference(words, parsed), "");
}

TEST(TextForm, MeansWhatTheKhronosAssemblerMeans) {
  const Words assembled = samples::fragment_shader("", "%half = OpConstant %float 0.5  %any = OpUndef %float",
                                                   "%x = OpFSub %float %half %any  OpStore %out %x");
  const Words parsed = parse(R"(
    version 1.0
    EntryPoint Fragment %1 "main" %out
    ExecutionMode %1 OriginUpperLeft
    %out = Variable ptr<Output, f32> !Location 0
    func %1()
    entry:  %x = FSub f32 0.5 f32(undef)
            Store %out %x
            Return)");
  EXPECT_EQ(difference(assembled, parsed), "");
}

TEST(TextForm, MakesNamesSafeAndDistinct) {
  const std::string named = print_words(parse(R"(
    Capability Linkage
    Name %1 "1 (x);"
    Name %2 "1 (x);"
    Name %3 ""
    %1 = Variable ptr<Private, u32>
    %2 = Variable ptr<Private, u32>
    %3 = Variable ptr<Private, u32>)"));
  EXPECT_THAT(named, testing::ContainsRegex("\n%_1__x__ = .*\n%_1__x__.2 = .*\n%3 = "));
}

TEST(TextForm, DeclaresWhatIsTooDeepToSpellOut) {
  constexpr int depth = 20'000;
  std::string text = "Capability Linkage\n%0 = TypeInt 32 0\n";
  for (int i = 1; i <= depth; ++i) {
    text += '%' + std::to_string(i) + " = TypePointer Private %" + std::to_string(i - 1) + '\n';
  }
  const Words words = parse(text + "%deep = Variable %" + std::to_string(depth));
  EXPECT_LT(print_words(words).size(), size_t{100} * depth);
}

TEST(TextForm, NamesTheLineAndCauseOfAMistake) {
  const std::vector<std::array<std::string, 2>> mistakes = {
      {"%x = IAd u32 1u 2u", "no instruction 'IAd'"}, {"%x = IAdd u32 1u", "IAdd lacks an operand"},
      {"%x = Not u32 1u 2u", "unexpected '2u'"},      {"Not u32 1u", "needs a result"},
      {"%x = Not u32 4294967296u", "is no u32"},      {"%x = FNegate f16 f16(0.1)", "is no f16"},
      {"%x = Not uint 1u", "no value or type"},       {"%x = Not u32 1u !Relaxed", "'Relaxed' is no Decoration"},
      {"%f = Not u32 1u", "%f is defined twice"},     {"Branch nowhere", "no block nowhere"},
      {"%x = Not u32 1u", "no terminator"},           {"%s = String \"open", "does not end"},
  };
  for (const auto& [line, cause] : mistakes) {
    EXPECT_THAT(syntax_error("func %f()\nentry: " + line),
                testing::AllOf(testing::StartsWith("2: "), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace hone::filetests
