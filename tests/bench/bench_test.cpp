#include <gtest/gtest.h>

#include <cmath>
#include <iterator>
#include <random>
#include <sstream>

#include "bench/module_size.h"
#include "bench/statistics.h"
#include "cli/process.h"
#include "samples/samples.h"

namespace hone::bench {
namespace {

using hone::testing::Exit;
using hone::testing::Strings;
using hone::testing::to_bytes;
using Times = std::vector<double>;

TEST(Statistics, StudentsTMatchesThePublishedTable) {
  const std::pair<size_t, double> table[] = {{1, 12.706}, {4, 2.776},  {9, 2.262},  {10, 2.228},
                                             {19, 2.093}, {30, 2.042}, {120, 1.980}};
  for (const auto& [degrees, t] : table) EXPECT_NEAR(student_t_975(degrees), t, 0.001) << degrees;
}

TEST(Statistics, DriftThatHitsBothSidesCancels) {
  const Estimate change = relative_change(Times{100, 300, 200}, Times{90, 270, 180});
  EXPECT_NEAR(change.low, -0.1, 1e-9);
  EXPECT_NEAR(change.high, -0.1, 1e-9);
}

TEST(Statistics, TheIntervalIsStudentsOnLogarithms) {
  // The logarithms 0.1, 0.2 and 0.3 have the mean 0.2 and the standard deviation 0.1.
  const Estimate change = relative_change(Times{1, 1, 1}, Times{std::exp(0.1), std::exp(0.2), std::exp(0.3)});
  const double margin = 4.303 * 0.1 / std::sqrt(3);
  EXPECT_NEAR(change.value, std::exp(0.2) - 1, 1e-4);
  EXPECT_NEAR(change.low, std::exp(0.2 - margin) - 1, 1e-4);
  EXPECT_NEAR(change.high, std::exp(0.2 + margin) - 1, 1e-4);
}

TEST(Statistics, TheIntervalHoldsTheTruthNineteenTimesInTwenty) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> noise(0, 0.05);
  constexpr int trials = 4000;
  double hits = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Times before(8);
    Times after(8);
    for (double& time : before) time = 100 * noise(random);
    for (double& time : after) time = 103 * noise(random);
    const Estimate change = relative_change(before, after);
    hits += change.low <= 0.03 && 0.03 <= change.high ? 1 : 0;
  }
  EXPECT_NEAR(hits / trials, 0.95, 0.012);
}

TEST(Statistics, SamplesSkipTheWarmUpAndPairTheRest) {
  EXPECT_EQ(balanced_samples(Times{1000, 1, 2, 10, 20, 500}), (Times{3, 30}));
  EXPECT_EQ(balanced_samples(Times(min_comparison_rounds)).size(), 2);
}

TEST(ModuleSize, LeavesOutDebugInformationButNoOtherExtendedSet) {
  const ModuleSize size = measure(samples::assemble(R"(
    OpCapability Shader
    %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    %other = OpExtInstImport "NonSemantic.Own"
    %file = OpString "file"
    OpName %main "main"
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %main = OpFunction %void None %action
    %entry = OpLabel
    OpLine %file 1 1
    %1 = OpExtInst %void %debug DebugNoLine
    %2 = OpExtInst %void %other 1
    OpReturn
    OpFunctionEnd
  )"));
  EXPECT_EQ(size.instructions, 14);
  EXPECT_EQ(size.code, 5);
  EXPECT_EQ(size.bytes, 4 * (5 + 2 + 6 + 2 + 3 + 5 + 2 + 5 + 1 + 1));
}

TEST(ModuleSize, StopsAtAnInstructionThatDoesNotFit) {
  EXPECT_EQ(measure(samples::Binary{1, 2, 3, 4, 5, 0}).instructions, 0);
  EXPECT_EQ(measure(samples::Binary{1, 2, 3, 4, 5, 1 << 16, 2 << 16}).instructions, 1);
}

class Benchmark : public ::testing::Test, protected hone::testing::Sandbox {
 protected:
  Benchmark() {
    write("sets/first/a.spv", to_bytes(samples::fragment_shader()));
    write("sets/first/deeper/b.spv", to_bytes(samples::fragment_shader()));
    write("sets/second/c.spv", to_bytes(samples::fragment_shader()));
    write("sets/README", "not a module");
  }

  Exit bench(const Strings& arguments) const { return run(HONE_BENCH, arguments); }

  /// The cells of the row that starts with `name`.
  static Strings row(const Exit& exit, const std::string& name) {
    std::istringstream lines(exit.out);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      Strings cells(std::istream_iterator<std::string>{words}, {});
      std::erase(cells, "|");
      if (!cells.empty() && cells[0] == name) return cells;
    }
    return {};
  }

  // The sample has 16 instructions, of which 4 are its function.
  static constexpr size_t modules = 1;
  static constexpr size_t instructions = 2;
};

TEST_F(Benchmark, HasARowForEachFolderAndATotal) {
  const Exit exit = bench({"sets"});
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(row(exit, "first").at(modules), "2");
  EXPECT_EQ(row(exit, "second").at(modules), "1");
  EXPECT_EQ(row(exit, "total").at(instructions), "48");
  EXPECT_EQ(row(exit, "total").at(6), "12") << "hone's code";
  EXPECT_EQ(row(exit, "total").at(7), "12") << "spirv-opt's code";
  EXPECT_TRUE(row(exit, "a.spv").empty());
}

TEST_F(Benchmark, ListsModulesAndKeepsSizesApartOnRequest) {
  const Exit exit = bench({"--alone", "--modules", "--sizes-apart=second", "sets/first/", "sets/second"});
  EXPECT_EQ(row(exit, "b.spv").at(instructions), "16");
  EXPECT_EQ(row(exit, "total").at(instructions), "48");
  EXPECT_EQ(row(exit, "total").at(5), "8") << "code";
}

TEST_F(Benchmark, GivesBothSpecializersTheValues) {
  write("sets/second/c.spv", to_bytes(samples::fragment_shader("OpDecorate %on SpecId 3",
                                                               "%bool = OpTypeBool %on = OpSpecConstantFalse %bool "
                                                               "%half = OpConstant %float 0.5",
                                                               "OpSelectionMerge %done None "
                                                               "OpBranchConditional %on %then %done %then = OpLabel "
                                                               "OpStore %out %half OpBranch %done %done = OpLabel")));
  for (const auto& [values, code] : {std::pair("--specialize=3=true 9=1", "5"), {"--specialize=9=1", "4"}}) {
    const Exit exit = bench({"--rounds=1", values, "sets/second"});
    ASSERT_EQ(exit.status, 0) << exit.err;
    EXPECT_EQ(row(exit, "total").at(6), code) << "hone's code";
    EXPECT_EQ(row(exit, "total").at(7), code) << "spirv-opt's code";
  }
  EXPECT_EQ(bench({"--specialize=3=maybe", "sets/second"}).status, 1);
}

TEST_F(Benchmark, GivesBothOptimizersTheFlags) {
  write("sets/second/c.spv", to_bytes(samples::example_shader()));
  const Strings optimized = row(bench({"--rounds=1", "sets/second"}), "total");
  const Strings compacted = row(bench({"--rounds=1", "--flags=--compact-ids --strip-debug", "sets/second"}), "total");
  EXPECT_EQ(compacted.at(6), compacted.at(7));
  EXPECT_GT(std::stoi(compacted.at(7)), std::stoi(optimized.at(7)));
  write("list.flags", "# as above\r\n--compact-ids\r\n--strip-debug\r\n");
  EXPECT_EQ(row(bench({"--rounds=1", "--flags=-Oconfig=list.flags", "sets/second"}), "total").at(7), compacted.at(7));
  EXPECT_EQ(bench({"--alone", "--flags=--polish", "sets"}).status, 1);
}

TEST_F(Benchmark, ComparesTwoBuildsWithAnInterval) {
  copy(HONE_BENCH_SUBJECT, "old.so");
  const Exit exit = bench({"--old=old.so", "--new", HONE_BENCH_SUBJECT, "--rounds=5", "--only=merge-blocks", "sets"});
  ASSERT_EQ(exit.status, 0) << exit.err;
  const Strings total = row(exit, "total");
  EXPECT_LE(std::stod(total.at(10).substr(1)), std::stod(total.at(9)));
  EXPECT_LE(std::stod(total.at(9)), std::stod(total.at(11)));
}

TEST_F(Benchmark, TimesOneStepIfThereIsSuchAStep) {
  EXPECT_EQ(bench({"--alone", "--step=read", "sets"}).status, 0);
  EXPECT_EQ(bench({"--alone", "--step=rest", "sets"}).err, "error: no step 'rest' ran\n");
}

TEST_F(Benchmark, FailsOverARefusedModuleButMeasuresTheOthers) {
  write("sets/first/a.spv", to_bytes(samples::fragment_shader()).substr(0, 12));
  const Exit exit = bench({"--alone", "sets"});
  EXPECT_EQ(exit.status, 1);
  EXPECT_TRUE(exit.err.starts_with("error: sets/first/a.spv: hone: ")) << exit.err;
  EXPECT_EQ(row(exit, "total").at(modules), "2");
}

TEST_F(Benchmark, RefusesWhatItCannotMeasure) {
  for (const Strings& arguments : std::vector<Strings>{
           {},
           {"absent"},
           {"--rounds=0", "sets"},
           {"--step=read", "sets"},
           {"--sizes-apart=third", "sets"},
           {"--old", HONE_BENCH_SUBJECT, "sets"},
           {"--old=absent.so", "--new", HONE_BENCH_SUBJECT, "sets"},
           {"--old", HONE_BENCH_SUBJECT, "--new", HONE_BENCH_SUBJECT, "--rounds=4", "sets"},
       }) {
    const Exit exit = bench(arguments);
    EXPECT_EQ(exit.status, 1) << ::testing::PrintToString(arguments);
    EXPECT_EQ(exit.out, "");
  }
}

}  // namespace
}  // namespace hone::bench
