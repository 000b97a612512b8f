#include <unistd.h>

#include <sstream>

#include "api/shaders.h"
#include "cli/fixture.h"

namespace hone::testing {
namespace {

using Flags = CommandLine;

TEST_F(Flags, OptimizingGivesTheLibrarysSmallerValidModule) {
  ASSERT_TRUE(succeeds_silently(hone({"-O", "in.spv", "-o", "out.spv"})));
  EXPECT_EQ(read("out.spv"), optimized());
  EXPECT_LT(read("out.spv").size(), input.size());
  EXPECT_TRUE(samples::is_valid_for_vulkan(to_words(read("out.spv"))));
}

TEST_F(Flags, WithoutTransformationsTheBytesStayTheSame) { EXPECT_EQ(hone({"in.spv", "-o", "-"}).out, input); }

TEST_F(Flags, MayStandAnywhereAndRepeat) {
  EXPECT_EQ(hone({"-o", "-", "in.spv", "-O", "--skip-validation", "--O"}).out, optimized());
}

TEST_F(Flags, EndAtTwoDashes) {
  write("-O", input);
  EXPECT_EQ(hone({"-o", "-", "--", "-O"}).out, input);
}

TEST_F(Flags, EveryTransformationHasOne) {
  for (const TransformationInfo& transformation : transformations()) {
    const std::string name(transformation.name);
    const Exit exit = hone({"--" + name, "in.spv", "-o", "-"});
    EXPECT_EQ(exit.status, 0) << exit.err;
    EXPECT_EQ(exit.out, optimized({.preset = Preset::None, .transformations = {name}})) << name;
  }
}

TEST_F(Flags, SizeOverridesPerformanceInEitherOrder) {
  for (const Strings& flags : std::vector<Strings>{{"-Os"}, {"-O", "-Os"}, {"-Os", "-O"}}) {
    Options options{.preset = Preset::None};
    for (const std::string& flag : flags) EXPECT_EQ(add_flag(options, flag), std::nullopt);
    EXPECT_EQ(options.preset, Preset::Size);
  }
  EXPECT_EQ(hone({"-Os", "--check", "in.spv", "-o", "-"}).out, optimized({.preset = Preset::Size}));
}

TEST_F(Flags, ARefusedOneLeavesTheOptionsAlone) {
  Options options;
  for (const char* flag : {"", "-", "--", "ccp", "--ccp=1", "--large-constants=1:x", "--max-id-bound", "--validate"}) {
    EXPECT_NE(add_flag(options, flag), std::nullopt) << flag;
  }
  EXPECT_TRUE(options.transformations.empty() && options.conversions.empty() && !options.constant_buffer);
}

TEST_F(Flags, InliningTakesCalleesWithEarlyReturnsOnlyIfReturnsMayBeMerged) {
  write("in.spv", R"(OpCapability Shader OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid %bool = OpTypeBool %c = OpSpecConstantTrue %bool %type = OpTypeFunction %void
    %main = OpFunction %void None %type %start = OpLabel %call = OpFunctionCall %void %f OpReturn OpFunctionEnd
    %f = OpFunction %void None %type
    %entry = OpLabel OpSelectionMerge %late None OpBranchConditional %c %early %late
    %early = OpLabel OpReturn
    %late = OpLabel OpReturn OpFunctionEnd)");
  ASSERT_TRUE(succeeds_silently(hone({"--inline-entry-points-exhaustive", "in.spv", "-o", "a.spvasm"})));
  EXPECT_TRUE(contains(read("a.spvasm"), "OpFunctionCall"));
  ASSERT_TRUE(
      succeeds_silently(hone({"--merge-return", "--inline-entry-points-exhaustive", "in.spv", "-o", "a.spvasm"})));
  EXPECT_FALSE(contains(read("a.spvasm"), "OpFunctionCall"));
}

TEST_F(Flags, HelpListsEveryConversion) {
  const std::string help = hone({"--help"}).out;
  for (const ConversionInfo& conversion : conversions()) {
    EXPECT_TRUE(contains(help, std::string("  --").append(conversion.name)));
    EXPECT_TRUE(contains(help, conversion.summary));
  }
}

TEST_F(Flags, StripDebugRemovesNames) {
  const auto text_after = [&](const std::string& flag) {
    return samples::disassemble(to_words(hone({"-O", flag, "in.spv", "-o", "-"}).out));
  };
  EXPECT_TRUE(contains(text_after("-O"), "OpName"));
  EXPECT_FALSE(contains(text_after("--strip-debug"), "OpName"));
}

TEST_F(Flags, CompactIdsClosesGaps) {
  constexpr size_t id_bound = 3;
  samples::Binary binary = samples::fragment_shader();
  const uint32_t tight_bound = binary[id_bound];
  binary[id_bound] += 1000;
  write("in.spv", to_bytes(binary));
  EXPECT_EQ(to_words(hone({"--compact-ids", "in.spv", "-o", "-"}).out).at(id_bound), tight_bound);
}

TEST_F(Flags, EachPreserveFlagKeepsItsOwnKind) {
  write("in.spv", to_bytes(samples::shader_with_unused_interface()));
  const Strings flags = {"--preserve-bindings", "--preserve-interface", "--preserve-spec-constants"};
  const Strings names = {"unused_descriptor", "unused_input", "unused_spec_constant"};
  for (size_t given = 0; given < flags.size(); ++given) {
    const std::string text = samples::disassemble(to_words(hone({"-O", flags[given], "in.spv", "-o", "-"}).out));
    for (size_t kind = 0; kind < names.size(); ++kind) {
      EXPECT_EQ(static_cast<bool>(contains(text, names[kind])), kind == given) << flags[given] << " " << names[kind];
    }
  }
}

TEST_F(Flags, EachFloatFlagSetsItsOption) {
  const samples::Binary binary = shader_with_float_sums();
  write("in.spv", to_bytes(binary));
  const std::string plain = hone({"-O", "in.spv", "-o", "-"}).out;
  const std::pair<const char*, Options> flags[] = {{"--strict-float", {.strict_float = true}},
                                                   {"--fuse-multiply-add", {.fuse_multiply_add = true}}};
  for (const auto& [flag, options] : flags) {
    const std::string output = hone({"-O", flag, "in.spv", "-o", "-"}).out;
    EXPECT_EQ(output, to_bytes(Context().optimize(binary, options).words)) << flag;
    EXPECT_NE(output, plain) << flag;
  }
}

TEST_F(Flags, StatsPrintsTheLibrarysCountsWithoutAffectingTheOutput) {
  write("in.spv", to_bytes(shader_with_tables()));
  const Result result = Context().optimize(shader_with_tables(), {.collect_statistics = true});
  ASSERT_FALSE(result.statistics.empty());
  const Exit exit = hone({"-O", "--stats", "in.spv", "-o", "-"});
  EXPECT_EQ(exit.out, to_bytes(result.words));
  std::istringstream table(exit.err);
  Statistic row;
  for (const auto& [name, count] : result.statistics) {
    ASSERT_TRUE(table >> row.count >> row.name) << exit.err;
    EXPECT_EQ(std::pair(row.name, row.count), std::pair(name, count));
  }
  EXPECT_FALSE(table >> row.name) << exit.err;
}

TEST_F(Flags, ValuesMayBeAttachedOrFollow) {
  for (Strings arguments : std::vector<Strings>{{"--target-env=vulkan1.1spv1.4"},
                                                {"--target-env", "opencl2.2embedded"},
                                                {"--max-id-bound=4194303"},
                                                {"--max-id-bound", "0x3FFFFFFF"},
                                                {"--scalar-replacement=0"},
                                                {"--scalar-replacement=100"},
                                                {"--reduce-load-size=0.9"},
                                                {"--loop-fission", "8"},
                                                {"--loop-fusion=8"},
                                                {"--loop-unroll-partial", "2"},
                                                {"--loop-peeling-threshold", "100"}}) {
    arguments.insert(arguments.end(), {"in.spv", "-o", "out.spv"});
    EXPECT_TRUE(succeeds_silently(hone(arguments))) << arguments[0];
  }
}

TEST_F(Flags, MistakesAreNamed) {
  const std::pair<Strings, const char*> mistakes[] = {
      {{"--no-such-flag"}, "unknown flag '--no-such-flag'"},
      {{"-O2"}, "unknown flag '-O2'; did you mean '-O'?"},
      {{"--strip_debug"}, "unknown flag '--strip_debug'; did you mean '--strip-debug'?"},
      {{"-compact-ids"}, "unknown flag '-compact-ids'; did you mean '--compact-ids'?"},
      {{"--traget-env=spv1.0"}, "unknown flag '--traget-env=spv1.0'; did you mean '--target-env'?"},
      {{"--eliminate-dead-code"},
       "unknown flag '--eliminate-dead-code'; did you mean '--eliminate-dead-code-aggressive'?"},
      {{"--frobnicate"}, "unknown flag '--frobnicate'\n"},
      {{"--loop-fission=0"}, "--loop-fission needs a number above 0"},
      {{"--loop-fusion"}, "--loop-fusion needs a value"},
      {{"--loop-peeling=1"}, "--loop-peeling takes no value"},
      {{"--reduce-load-size=half"}, "--reduce-load-size needs a number"},
      {{"--interface-map=./out.spv"}, "--interface-map and -o name the same file"},
      {{"--interface-map", "in.spv"}, "--interface-map names the input"},
      {{"--interface-map=a", "--constant-data=./a", "--large-constants=0:9"},
       "--constant-data and --interface-map name"},
      {{"--interface-map=no/map.json"}, "no/map.json: cannot write"},
      {{"-oelsewhere"}, "unknown flag '-oelsewhere'"},
      {{"-o=elsewhere"}, "unknown flag '-o=elsewhere'"},
      {{"--strip"}, "unknown flag '--strip'"},
      {{"--two\nlines"}, "unknown flag '--two?lines'"},
      {{"-o", "elsewhere"}, "-o is given more than once"},
      {{"-o"}, "-o needs a value"},
      {{"other.spv"}, "more than one input: 'in.spv' and 'other.spv'"},
      {{"--strip-debug=1"}, "--strip-debug takes no value"},
      {{"--preserve-bindings=false"}, "--preserve-bindings takes no value"},
      {{"--target-env"}, "--target-env needs a value"},
      {{"--target-env=vulkan1.10"}, "unknown target environment 'vulkan1.10'; choose from spv1.0"},
      {{"--max-id-bound=4194302"}, "--max-id-bound must be at least 0x3FFFFF"},
      {{"--max-id-bound="}, "--max-id-bound needs a number"},
      {{"--max-id-bound=-1"}, "--max-id-bound needs a number"},
      {{"--max-id-bound=5000000k"}, "--max-id-bound needs a number"},
      {{"--max-id-bound=0x100000000"}, "--max-id-bound needs a number"},
      {{"--scalar-replacement=many"}, "--scalar-replacement needs a number"},
      {{"--loop-unroll=always"}, "--loop-unroll takes no value but 'smaller' or 'auto'"},
      {{"--out-of-ssa="}, "--out-of-ssa takes no value but 'all'"},
      {{"--stats=1"}, "--stats takes no value"},
      {{"--large-constants=3"}, "--large-constants takes no value but SET:BINDING, not '3'"},
      {{"--large-constants=3:"}, "--large-constants needs a number"},
      {{"--large-constants=1:2:3"}, "--large-constants needs a number"},
      {{"--constant-data"}, "--constant-data needs a value"},
      {{"--constant-data=a", "--constant-data=b"}, "--constant-data is given more than once"},
      {{"--constant-data=a"}, "--constant-data needs --large-constants=SET:BINDING"},
  };
  for (const auto& [extra, message] : mistakes) {
    Strings arguments = {"-O", "in.spv", "-o", "out.spv"};
    arguments.insert(arguments.end(), extra.begin(), extra.end());
    EXPECT_TRUE(fails_with(hone(arguments), message)) << extra[0];
  }
}

TEST_F(Flags, AnOutputIsRequired) {
  EXPECT_TRUE(fails_with(hone({}), "no output"));
  EXPECT_TRUE(fails_with(hone({"-O", "in.spv"}), "no output"));
  EXPECT_TRUE(fails_with(hone({"-O", "in.spv", "-o", ""}), "-o needs a value"));
}

TEST_F(Flags, HelpListsEveryTransformationAndMarksThoseOfThePreset) {
  const Exit exit = hone({"--help"});
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(exit.err, "");
  for (const TransformationInfo& transformation : transformations()) {
    const std::string flag = std::string("  --").append(transformation.name);
    EXPECT_TRUE(contains(exit.out, flag + " "));
    EXPECT_EQ(static_cast<bool>(contains(exit.out, flag + " *")), transformation.in_performance_preset) << flag;
  }
  EXPECT_EQ(hone({"-h"}).out, exit.out);
}

TEST_F(Flags, VersionPrintsTheLibrarysAndDoesNothingElse) {
  const Exit exit = hone({"in.spv", "-o", "out.spv", "--version"});
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(exit.out, std::string("hone ").append(version()).append("\n"));
  EXPECT_EQ(read("out.spv"), old_output);
}

TEST_F(Flags, HelpThatCannotBePrintedIsAnError) {
  EXPECT_TRUE(fails_with(hone({"--help"}, [] { close(STDOUT_FILENO); }), "<stdout>: cannot write"));
}

TEST_F(Flags, PrintAllShowsEachChangeWithoutAffectingTheOutput) {
  std::string expected;
  const auto on_step = [&](const Step& step) {
    if (!step.text.empty()) expected.append("; after ").append(step.name).append("\n").append(step.text).append("\n");
  };
  optimized({.on_step = on_step, .print_steps = true});
  ASSERT_NE(expected, "");

  const Exit exit = hone({"-O", "--print-all", "in.spv", "-o", "-"});
  EXPECT_EQ(exit.err, expected);
  EXPECT_EQ(exit.out, optimized());
}

TEST_F(Flags, TimeReportHasOneRowForEachKindOfStep) {
  Strings names;
  std::vector<ptrdiff_t> sizes;
  optimized({.on_step = [&](const Step& step) {
    names.emplace_back(step.name);
    sizes.push_back(static_cast<ptrdiff_t>(step.instructions));
  }});
  ASSERT_FALSE(names.empty());

  const Exit exit = hone({"-O", "--time-report", "in.spv", "-o", "-"});
  EXPECT_EQ(exit.out, optimized());
  std::istringstream table(exit.err.substr(exit.err.find('\n')));
  std::string name;
  std::string share;
  double time = 0;
  ptrdiff_t runs = 0;
  ptrdiff_t change = 0;
  ptrdiff_t size = 0;
  ptrdiff_t runs_in_rows = 0;
  while (table >> name >> runs >> time >> share >> change >> size && name != "total") {
    EXPECT_EQ(runs, std::ranges::count(names, name)) << name;
    runs_in_rows += runs;
  }
  ASSERT_EQ(name, "total") << exit.err;
  EXPECT_EQ(runs_in_rows, std::ssize(names));
  EXPECT_EQ(runs, std::ssize(names));
  EXPECT_EQ(share, "100.0%");
  EXPECT_EQ(change, sizes.back() - sizes.front());
  EXPECT_EQ(size, sizes.back());
}

}  // namespace
}  // namespace hone::testing
