// Constant folding: against the reference interpreter on edge values, against the host, and against known values.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <iterator>
#include <random>
#include <sstream>

#include "check/check.h"
#include "core/loaded.h"
#include "hone/hone.h"
#include "ir/constants.h"
#include "passes/constants/elementary.h"
#include "passes/constants/fold_constants.h"
#include "passes/constants/operation.h"

namespace hone {
namespace {

using std::string;

std::vector<string> split(const string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<string>(stream), {}};
}

string replace_all(string text, const string& from, const string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != string::npos; at += to.size()) text.replace(at, from.size(), to);
  return text;
}

/// A shader with these execution modes, each for all widths, and this code.
string shader(const string& modes, const string& code, const string& declarations = "") {
  string text = "EntryPoint GLCompute %main \"main\"\nExecutionMode %main LocalSize 1 1 1\n";
  for (const string& capability : split("Int8 Int16 Int64 Float16 Float64"))
    text = "Capability " + capability + "\n" + text;
  for (const string& mode : split(modes)) {
    for (const string& width : split("16 32 64")) text += "ExecutionMode %main " + mode + " " + width + "\n";
  }
  return text + declarations + "func %main()\nentry:\n" + code + "\nReturn\n";
}

constexpr const char* ieee = "SignedZeroInfNanPreserve DenormPreserve";

/// Whether `instruction` folds to `expected`, a constant of the same type. An empty one means that it must not fold.
testing::AssertionResult folds(const string& modes, const string& instruction, const string& expected) {
  const string type = split(instruction)[1];
  Loaded loaded(shader(modes,
                       "%r = " + instruction + (expected.empty() ? "" : "\n%e = CopyObject " + type + " " + expected),
                       "%Pair = TypeStruct u64 u64\n%Parts = TypeStruct f32 i32\n"));
  loaded.module.float_modes = find_float_modes(loaded.module, false);
  const Value folded = fold_constants(loaded.module, loaded.value("r"));
  if (folded == (expected.empty() ? Value{} : loaded.module.operand(loaded.value("e"), 0)))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << (folded ? "it folds to something else" : "it does not fold");
}

testing::AssertionResult stays(const string& modes, const string& instruction) { return folds(modes, instruction, ""); }

class EdgeValues {
 public:
  /// The text of a constant of a type such as `mat2<vec3<f32>>`.
  string draw(const string& type) {
    if (type == "bool") return below(2) == 0 ? "true" : "false";
    if (type.back() != '>') {
      const auto width = static_cast<unsigned>(std::stoi(type.substr(1)));
      std::ostringstream text;
      text << type << "(0x" << std::hex
           << ((type[0] == 'f' ? real(width) : integer(width)) & UINT64_MAX >> (64 - width)) << ')';
      return text.str();
    }
    string text = type + "(";
    for (char i = '0'; i < type[3]; ++i) text += (i == '0' ? "" : ", ") + draw(type.substr(5, type.size() - 6));
    return text + ")";
  }

  /// Half of all instructions get only small round numbers, which are in most functions' domains.
  void start_instruction() { is_tame_ = below(2) == 0; }

 private:
  uint64_t below(uint64_t limit) { return random_() % limit; }

  uint64_t integer(unsigned width) {
    if (is_tame_) return below(9);
    const uint64_t top = uint64_t{1} << (width - 1);
    const std::array<uint64_t, 10> edges = {0,       1,     UINT64_MAX,   top,       top - 1,
                                            top + 1, width, 0 - below(9), random_(), random_()};
    return edges[below(edges.size())];
  }

  uint64_t real(unsigned width) {
    const FloatFormat format(width);
    const uint64_t sign = below(3) == 0 ? uint64_t{1} << (width - 1) : 0;
    if (is_tame_) return sign | format.encode(static_cast<double>(below(9)) / 4);
    const uint64_t infinity = format.encode(HUGE_VAL);
    const uint64_t least_normal = infinity & (0 - infinity);
    const uint64_t moderate = format.encode(0.125) + below(8 * least_normal);
    const std::array<uint64_t, 14> edges = {0,
                                            1,
                                            least_normal - 1,
                                            least_normal,
                                            infinity - 1,
                                            infinity,
                                            format.encode(NAN),
                                            format.encode(1) + 1,
                                            below(infinity),
                                            moderate,
                                            moderate,
                                            moderate,
                                            moderate,
                                            moderate};
    return sign | edges[below(edges.size())];
  }

  std::mt19937_64 random_{1};
  bool is_tame_ = false;
};

string instruction_that_stores(const string& type, const string& instruction, unsigned index) {
  const string code =
      type == "bool" ? "%b# = " + instruction + "\n%r# = Select u32 %b# 1u 2u\n" : "%r# = " + instruction + "\n";
  const string stored = type == "bool" ? "u32" : type;
  return replace_all(code + "%p# = AccessChain ptr<StorageBuffer, " + stored + "> %out 0 #\nStore %p# %r#\n", "#",
                     std::to_string(index));
}

unsigned count_constant_stores(const std::vector<Word>& words) {
  const Loaded loaded(words);
  const Function& main = loaded.function("main");
  unsigned count = 0;
  for (const Value value : main.instructions(main.entry())) {
    const Inst& inst = loaded.module[value];
    count += inst.op == Op::Store && is_constant(loaded.module.op(inst.id(1))) ? 1 : 0;
  }
  return count;
}

/// Folds one opcode on many operands, and has the interpreter compare. `signature` is the result's type, the operands',
/// and any enumerant. Returns how many instructions folded.
unsigned compare_with_interpreter(const string& modes, const string& op, const std::vector<string>& signature,
                                  EdgeValues& values) {
  constexpr unsigned tries = 40;
  const string& type = signature[0];
  const bool is_pair = type.starts_with("pair:");
  const string result = is_pair ? "%Pair" : type;
  string declarations =
      is_pair ? "%Pair = TypeStruct " + replace_all(type.substr(5), ":", " ") + " !0:Offset 0 !1:Offset 64\n" : "";
  declarations += "%Results = TypeRuntimeArray " + (type == "bool" ? "u32" : result) + " !ArrayStride 256\n" +
                  "%Out = TypeStruct %Results !Block !0:Offset 0 !0:ColMajor !0:MatrixStride 32\n" +
                  "%out = Variable ptr<StorageBuffer, %Out> !DescriptorSet 0 !Binding 0\n";
  std::vector<string> instructions;
  string all;
  for (unsigned i = 0; i < tries; ++i) {
    values.start_instruction();
    string& instruction = instructions.emplace_back(op + " " + result);
    for (const string& operand : std::span(signature).subspan(1))
      instruction += " " + (operand[0] == 'P' ? operand : values.draw(operand));
    all += "%" + std::to_string(i + 1) + " = " + instruction + "\n";
  }

  // One instruction with undefined behaviour would excuse all others, so those that do not fold are left out.
  Loaded loaded(shader(modes, all, declarations));
  loaded.module.float_modes = find_float_modes(loaded.module, false);
  const Function& main = loaded.function("main");
  string code;
  unsigned folded = 0;
  Value value = main.first(main.entry());
  for (const string& instruction : instructions) {
    if (fold_constants(loaded.module, value)) code += instruction_that_stores(result, instruction, folded++);
    value = loaded.module[value].next();
  }
  if (folded == 0) return 0;

  const std::vector<Word> input = words_of(shader(modes, code, declarations));
  const Result output =
      Context().optimize(input, {.preset = Preset::None, .transformations = {"simplify-instructions"}});
  EXPECT_EQ(count_constant_stores(output.words), folded) << code;
  const check::Report report = check::compare(input, output.words, {.min_runs = 1, .max_runs = 1});
  EXPECT_EQ(report.verdict, check::Verdict::Same) << modes << ": " << report.message << '\n' << code;
  return folded;
}

/// `$` in the signature stands for each of the widths.
void expect_agreement(const string& ops, const string& signature, const string& widths) {
  const bool has_floats = signature.find('f') != string::npos;
  const std::vector<string> all_modes = {"", ieee, "SignedZeroInfNanPreserve DenormFlushToZero RoundingModeRTZ"};
  EdgeValues values;
  for (const string& op : split(ops)) {
    for (const string& width : split(widths)) {
      for (const string& modes : std::span(all_modes).first(has_floats ? all_modes.size() : 1)) {
        const unsigned folded = compare_with_interpreter(modes, op, split(replace_all(signature, "$", width)), values);
        EXPECT_GT(folded, 0U) << op << ' ' << signature << ' ' << width << ' ' << modes;
      }
    }
  }
}

constexpr const char* integer_widths = "8 16 32 64";
constexpr const char* float_widths = "16 32 64";

TEST(FoldingAgreesWithTheInterpreter, OnIntegers) {
  expect_agreement("SNegate Not BitCount BitReverse GlslSAbs GlslSSign GlslFindILsb GlslFindUMsb GlslFindSMsb", "i$ i$",
                   integer_widths);
  expect_agreement(
      "IAdd ISub IMul UDiv SDiv UMod SRem SMod BitwiseAnd BitwiseOr BitwiseXor GlslUMin GlslUMax GlslSMin GlslSMax",
      "u$ u$ u$", integer_widths);
  expect_agreement("ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic", "vec2<i$> vec2<i$> vec2<u16>",
                   integer_widths);
  expect_agreement(
      "IEqual INotEqual ULessThan ULessThanEqual UGreaterThan UGreaterThanEqual SLessThan SLessThanEqual SGreaterThan "
      "SGreaterThanEqual",
      "bool i$ u$", integer_widths);
  expect_agreement("GlslUClamp GlslSClamp", "i$ i$ i$ i$", integer_widths);
  expect_agreement("BitFieldSExtract BitFieldUExtract", "vec2<u$> vec2<u$> u32 u32", integer_widths);
  expect_agreement("BitFieldInsert", "vec2<u$> vec2<u$> vec2<u$> u32 u32", integer_widths);
  expect_agreement("IAddCarry ISubBorrow UMulExtended SMulExtended", "pair:vec2<u$>:vec2<u$> vec2<u$> vec2<u$>",
                   integer_widths);
  expect_agreement("SDot UDot SUDot", "u$ vec4<u8> vec4<u8>", integer_widths);
  expect_agreement("SDotAccSat UDotAccSat SUDotAccSat", "u$ vec2<u8> vec2<u8> u$", integer_widths);
  expect_agreement("SDot UDot SUDot", "u$ u32 u32 PackedVectorFormat4x8Bit", "32");
}

TEST(FoldingAgreesWithTheInterpreter, OnBooleans) {
  expect_agreement("LogicalNot", "bool bool", "1");
  expect_agreement("LogicalAnd LogicalOr LogicalEqual LogicalNotEqual", "bool bool bool", "1");
  expect_agreement("Any All", "bool vec$<bool>", "2 4");
  expect_agreement("Select", "vec3<u$> vec3<bool> vec3<u$> vec3<u$>", "8 64");
}

TEST(FoldingAgreesWithTheInterpreter, OnFloats) {
  expect_agreement(
      "FNegate GlslFAbs GlslFSign GlslFloor GlslCeil GlslTrunc GlslRound GlslRoundEven GlslFract GlslSqrt "
      "GlslInverseSqrt",
      "f$ f$", float_widths);
  expect_agreement("FAdd FSub FMul FDiv FRem FMod GlslFMin GlslFMax GlslNMin GlslNMax GlslStep", "f$ f$ f$",
                   float_widths);
  expect_agreement("GlslFClamp GlslNClamp GlslFMix GlslSmoothStep", "f$ f$ f$ f$", float_widths);
  expect_agreement("GlslFma FmaKHR", "f$ f$ f$ f$", float_widths);
  expect_agreement("GlslLdexp", "f$ f$ i32", float_widths);
  expect_agreement("GlslModfStruct", "pair:f$:f$ f$", float_widths);
  expect_agreement("GlslFrexpStruct", "pair:vec2<f$>:vec2<i32> vec2<f$>", float_widths);
  expect_agreement("IsNan IsInf IsFinite IsNormal SignBitSet", "bool f$", float_widths);
  expect_agreement(
      "FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan "
      "FOrdLessThanEqual FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual Ordered Unordered "
      "LessOrGreater",
      "bool f$ f$", "32");
}

TEST(FoldingAgreesWithTheInterpreter, OnElementaryFunctions) {
  expect_agreement(
      "GlslRadians GlslDegrees GlslSin GlslCos GlslTan GlslAsin GlslAcos GlslAtan GlslSinh GlslCosh GlslTanh GlslAsinh "
      "GlslAcosh GlslAtanh GlslExp GlslLog GlslExp2 GlslLog2",
      "f$ f$", "16 32");
  expect_agreement("GlslAtan2 GlslPow", "f$ f$ f$", "16 32");
}

TEST(FoldingAgreesWithTheInterpreter, OnVectorsAndMatrices) {
  expect_agreement("Dot GlslDistance", "f$ vec3<f$> vec3<f$>", float_widths);
  expect_agreement("GlslLength", "f$ vec4<f$>", float_widths);
  expect_agreement("GlslNormalize", "vec2<f$> vec2<f$>", float_widths);
  expect_agreement("GlslCross GlslReflect", "vec3<f$> vec3<f$> vec3<f$>", float_widths);
  expect_agreement("GlslFaceForward", "vec2<f$> vec2<f$> vec2<f$> vec2<f$>", "32");
  expect_agreement("GlslRefract", "vec2<f$> vec2<f$> vec2<f$> f32", float_widths);
  expect_agreement("VectorTimesScalar", "vec3<f$> vec3<f$> f$", "32");
  expect_agreement("MatrixTimesScalar", "mat2<vec3<f$>> mat2<vec3<f$>> f$", "32");
  expect_agreement("Transpose", "mat3<vec2<f$>> mat2<vec3<f$>>", "32");
  expect_agreement("OuterProduct", "mat2<vec3<f$>> vec3<f$> vec2<f$>", "32");
  expect_agreement("MatrixTimesVector", "vec3<f$> mat2<vec3<f$>> vec2<f$>", "32");
  expect_agreement("VectorTimesMatrix", "vec2<f$> vec3<f$> mat2<vec3<f$>>", "32");
  expect_agreement("MatrixTimesMatrix", "mat4<vec3<f$>> mat2<vec3<f$>> mat4<vec2<f$>>", "32");
  expect_agreement("GlslDeterminant", "f32 mat$<vec$<f32>>", "2 3 4");
  expect_agreement("GlslMatrixInverse", "mat$<vec$<f32>> mat$<vec$<f32>>", "2 3 4");
}

TEST(FoldingAgreesWithTheInterpreter, OnConversions) {
  expect_agreement("UConvert SConvert SatConvertSToU SatConvertUToS", "u$ u16", "8 32 64");
  for (const string& real : split("f16 f32 f64")) {
    expect_agreement("ConvertFToU ConvertFToS", "u$ " + real, "8 32 64");
    expect_agreement("ConvertUToF ConvertSToF", real + " u$", "8 32 64");
    expect_agreement("FConvert", real + " f$", float_widths);
  }
  expect_agreement("QuantizeToF16", "f$ f$", "32");
  expect_agreement("Bitcast", "vec$<u16> vec2<u32>", "4");
  expect_agreement("Bitcast", "u32 vec$<i8>", "4");
  expect_agreement("Bitcast GlslUnpackDouble2x32", "vec2<u32> f$", "64");
  expect_agreement("GlslPackDouble2x32", "f$ vec2<u32>", "64");
  expect_agreement("GlslPackSnorm4x8 GlslPackUnorm4x8", "u32 vec$<f32>", "4");
  expect_agreement("GlslPackSnorm2x16 GlslPackUnorm2x16 GlslPackHalf2x16", "u32 vec$<f32>", "2");
  expect_agreement("GlslUnpackSnorm4x8 GlslUnpackUnorm4x8", "vec$<f32> u32", "4");
  expect_agreement("GlslUnpackSnorm2x16 GlslUnpackUnorm2x16 GlslUnpackHalf2x16", "vec$<f32> u32", "2");
}

TEST(Folding, DividesAllSignedBytesByTheDefinition) {
  for (int a = -128; a < 128; ++a) {
    for (int b = -128; b < 128; ++b) {
      const auto result = [&](Op op) {
        return evaluate_integer(op,
                                std::array<Scalar, 2>{{{static_cast<uint8_t>(a), 8}, {static_cast<uint8_t>(b), 8}}});
      };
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

TEST(Folding, RoundsAroundEveryHalfInEveryDirection) {
  using enum spv::FPRoundingMode;
  const FloatFormat half(16);
  for (uint64_t bits = 1; bits < 0x7BFF; ++bits) {
    const double value = half.decode(bits);
    const double tie = (value + half.decode(bits + 1)) / 2;
    const auto rounded = [&](double x, double residue, spv::FPRoundingMode mode) {
      return half.encode(half.round(x, residue, mode));
    };
    ASSERT_EQ(half.encode(value), bits);
    ASSERT_EQ(rounded(tie, 0, RTE), bits + bits % 2);
    ASSERT_EQ(rounded(tie, 1, RTE), bits + 1);
    ASSERT_EQ(rounded(tie, -1, RTE), bits);
    ASSERT_EQ(rounded(value, -1, RTZ), bits - 1);
    ASSERT_EQ(rounded(value, 1, RTP), bits + 1);
    ASSERT_EQ(rounded(-tie, 0, RTP), 0x8000 + bits);
    ASSERT_EQ(rounded(-tie, 0, RTN), 0x8000 + bits + 1);
  }
}

TEST(Folding, ComputesElementaryFunctionsFarMoreExactlyThanAFloat) {
  std::mt19937 random(1);
  for (int i = 0; i < 3000; ++i) {
    // From 2^-31 to 2^17, with either sign.
    const auto draw = [&] {
      return double{std::bit_cast<float>(static_cast<uint32_t>(0x30000000 + random() % 0x18000000))} *
             (random() % 2 == 0 ? 1 : -1);
    };
    const double x = draw();
    const double y = draw();
    const std::pair<Op, double> truths[] = {
        {Op::GlslSin, std::sin(x)},        {Op::GlslCos, std::cos(x)},     {Op::GlslTan, std::tan(x)},
        {Op::GlslAsin, std::asin(x)},      {Op::GlslAcos, std::acos(x)},   {Op::GlslAtan, std::atan(x)},
        {Op::GlslAtan2, std::atan2(x, y)}, {Op::GlslSinh, std::sinh(x)},   {Op::GlslCosh, std::cosh(x)},
        {Op::GlslTanh, std::tanh(x)},      {Op::GlslAsinh, std::asinh(x)}, {Op::GlslAcosh, std::acosh(x)},
        {Op::GlslAtanh, std::atanh(x)},    {Op::GlslExp, std::exp(x)},     {Op::GlslExp2, std::exp2(x)},
        {Op::GlslLog, std::log(x)},        {Op::GlslLog2, std::log2(x)},   {Op::GlslPow, x < 0 ? NAN : std::pow(x, y)}};
    for (const auto& [op, truth] : truths) {
      const std::optional<double> value = elementary_function(op, x, y);
      ASSERT_EQ(value.has_value(), !std::isnan(truth)) << name(op) << ' ' << x << ' ' << y;
      if (!(std::fabs(truth) > 1e-50 && std::fabs(truth) < 1e50)) continue;
      ASSERT_NEAR(value.value_or(0) / truth, 1, 0x1p-40) << name(op) << ' ' << x << ' ' << y;
    }
  }
}

TEST(Folding, GivesKnownValues) {
  EXPECT_TRUE(folds("", "GlslPow f32 10.0 2.0", "100.0"));
  EXPECT_TRUE(folds("", "GlslLog2 f32 0.125", "-3.0"));
  EXPECT_TRUE(folds("", "GlslAcos f32 -1.0", "f32(0x40490fdb)"));
  EXPECT_TRUE(folds("", "GlslSin f32 f32(0x40490fdb)", "f32(0xb3bbbd2e)"));
  EXPECT_TRUE(folds("", "GlslExp f32 -200.0", "0.0"));
  EXPECT_TRUE(folds("", "FMod f32 -7.0 3.0", "2.0"));
  EXPECT_TRUE(folds("", "GlslPackUnorm4x8 u32 vec4<f32>(1.0, 0.5, -3.0, 0.25)", "0x400080ffu"));
  EXPECT_TRUE(folds("", "GlslPackHalf2x16 u32 vec2<f32>(1.0, -2.0)", "0xc0003c00u"));
  EXPECT_TRUE(folds("", "ConvertUToF f32 u64(0x8000008000000001)", "f32(0x5f000001)"));
  EXPECT_TRUE(folds("", "SMulExtended %Pair u64(0x8000000000000000) u64(3)",
                    "%Pair(u64(0x8000000000000000), u64(0xfffffffffffffffe))"));
  EXPECT_TRUE(folds("", "GlslFrexpStruct %Parts -12.0", "%Parts(-0.75, 4)"));
  EXPECT_TRUE(folds("", "SDotAccSat i32 0x7f7fu 0x8080u -2147483647 PackedVectorFormat4x8Bit", "-2147483648"));
  EXPECT_TRUE(
      folds("", "MatrixTimesVector vec2<f32> mat2<vec2<f32>>(null) vec2<f32>(1.0, 2.0)", "vec2<f32>(0.0, 0.0)"));
  EXPECT_TRUE(folds("", "ClFmin f32 1.0 2.0", "1.0"));
}

TEST(Folding, DeclinesWhatIsUndefined) {
  for (const char* instruction : {"BitFieldUExtract u32 1u 30u 3u",
                                  "BitFieldInsert u32 1u 1u -1 2u",
                                  "UDotAccSat u8 vec2<u8>(u8(16), u8(0)) vec2<u8>(u8(16), u8(0)) u8(0)",
                                  "GlslPow f32 -2.0 2.0",
                                  "GlslPow f32 0.0 0.0",
                                  "GlslLog f32 0.0",
                                  "GlslAtan2 f32 0.0 0.0",
                                  "GlslAtanh f32 1.0",
                                  "GlslInverseSqrt f32 0.0",
                                  "FMod f32 1.0 0.0",
                                  "GlslSmoothStep f32 1.0 1.0 2.0",
                                  "GlslLdexp f32 1.0 128",
                                  "GlslLdexp f64 f64(0.0) 1025",
                                  "GlslFMin f32 f32(0x7fc00000) 1.0",
                                  "GlslFrexpStruct %Parts f32(0x7f800000)",
                                  "GlslNormalize vec2<f32> vec2<f32>(null)",
                                  "GlslMatrixInverse mat2<vec2<f32>> mat2<vec2<f32>>(null)",
                                  "ConvertFToS i32 f32(0x7fc00000)",
                                  "GlslRound f32 2.5",
                                  "GlslFMin f32 0.0 -0.0"}) {
    EXPECT_TRUE(stays(ieee, instruction)) << instruction;
  }
}

TEST(Folding, ObeysTheRoundingMode) {
  EXPECT_TRUE(folds("RoundingModeRTZ", "FAdd f32 16777216.0 3.0", "16777218.0"));
  EXPECT_TRUE(folds("RoundingModeRTZ", "FSub f32 1.0 1e-30", "f32(0x3f7fffff)"));
  EXPECT_TRUE(folds("RoundingModeRTZ", "FDiv f64 f64(1.0) f64(-10.0)", "f64(0xbfb9999999999999)"));
  EXPECT_TRUE(folds("RoundingModeRTZ", "FMul f32 1e30 1e30", "f32(0x7f7fffff)"));
  EXPECT_TRUE(folds("RoundingModeRTPINTEL", "FAdd f32 1.0 2.0", "3.0"));
  EXPECT_TRUE(stays("RoundingModeRTPINTEL", "FAdd f32 16777216.0 3.0"));
  EXPECT_TRUE(stays("RoundingModeRTNINTEL", "FSub f32 1.0 1.0 !NoContraction"));
}

TEST(Folding, ObeysAConversionsOwnRoundingAndSaturation) {
  EXPECT_TRUE(folds("", "ConvertFToU u32 2.25 !FPRoundingMode RTP", "3u"));
  EXPECT_TRUE(folds("", "FConvert f16 -2049.0 !FPRoundingMode RTN", "f16(-2050.0)"));
  EXPECT_TRUE(folds("", "UConvert u8 300u !SaturatedConversion", "u8(255)"));
  EXPECT_TRUE(folds("", "SConvert i8 -300 !SaturatedConversion", "i8(-128)"));
  EXPECT_TRUE(folds(ieee, "ConvertFToS i8 f32(0x7fc00000) !SaturatedConversion", "i8(0)"));
  EXPECT_TRUE(folds("", "ConvertFToS i8 -1e9 !SaturatedConversion", "i8(-128)"));
}

TEST(Folding, ObeysTheDenormalMode) {
  const string product = "FMul f32 f32(0x00800000) 0.5";
  EXPECT_TRUE(stays("", product));
  EXPECT_TRUE(folds("DenormPreserve", product, "f32(0x00400000)"));
  EXPECT_TRUE(folds("DenormFlushToZero", product, "0.0"));
  EXPECT_TRUE(folds("DenormFlushToZero", "FOrdEqual bool f32(0x1) 0.0", "true"));
  EXPECT_TRUE(folds("DenormFlushToZero", "Bitcast u32 f32(0x1)", "1u"));
  EXPECT_TRUE(stays("DenormFlushToZero", "FMul f32 f32(0x00800000) f32(0x3f7fffff)"));
}

TEST(Folding, ComputesWithSpecialValuesOnlyWhereTheyCount) {
  EXPECT_TRUE(stays("", "FDiv f32 -1.0 0.0"));
  EXPECT_TRUE(folds(ieee, "FDiv f32 -1.0 0.0", "f32(0xff800000)"));
  EXPECT_TRUE(folds(ieee, "FMul f32 f32(0xff800000) 0.0", "f32(0x7fc00000)"));
  EXPECT_TRUE(folds(ieee, "GlslNMax f32 f32(0x7fc00000) 1.0", "1.0"));
  EXPECT_TRUE(folds("", "FOrdLessThan bool 1.0 f32(0x7f800000)", "true"));
  EXPECT_TRUE(folds("", "IsNan bool f32(0x7fc00000)", "true"));
}

TEST(Folding, LeavesInexactFormulasToTheDeviceWherePrecisionIsAskedFor) {
  EXPECT_TRUE(stays("", "GlslSin f32 1.0 !NoContraction"));
  EXPECT_TRUE(stays("", "Dot f32 vec2<f32>(0.1, 0.2) vec2<f32>(0.3, 0.4) !NoContraction"));
  EXPECT_TRUE(stays("", "GlslFma f32 0.1 0.3 1.0 !NoContraction"));
  EXPECT_TRUE(stays("", "GlslLength f32 vec2<f32>(1.0, 1.0) !NoContraction"));
  EXPECT_TRUE(stays("", "FMod f32 1.0 0.1 !NoContraction"));
  EXPECT_TRUE(folds("", "Dot f32 vec2<f32>(1.0, 2.0) vec2<f32>(3.0, 0.5) !NoContraction", "4.0"));
  EXPECT_TRUE(folds("", "GlslLength f32 vec2<f32>(3.0, 4.0) !NoContraction", "5.0"));
  EXPECT_TRUE(folds("", "FAdd f32 16777216.0 3.0 !NoContraction", "16777220.0"));
}

}  // namespace
}  // namespace hone
