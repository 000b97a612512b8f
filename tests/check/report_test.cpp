// What a report says, and that any words at all get one.
#include <array>
#include <string>

#include "check/pairs.h"
#include "check/value.h"
#include "samples/samples.h"

namespace hone::check::testing {
namespace {

Report report_on(const Pair& pair) { return compare(pair.original, pair.optimized, pair.options); }

TEST(Report, CountsRunsAndBlocks) {
  const Report report = report_on(compute("out_u[i] = 1; if (i > 4) out_u[i] = 2;"));
  EXPECT_EQ(report.message, "no difference in 16 runs, which reached 2 of 3 blocks (66%)");
  EXPECT_EQ(report.runs, 16U);
  EXPECT_EQ(report.blocks_reached, 2U);
  EXPECT_EQ(report.blocks, 3U);
}

TEST(Report, NamesASeedThatShowsTheDifferenceAtOnce) {
  Pair pair = compute("out_u[i] = u[i] == 0x12345 ? {{1|2}} : 0;");
  const std::string message = report_on(pair).message;
  pair.options.seed = std::stoull(message.substr(message.find("seed ") + 5));
  pair.options.max_runs = 1;
  EXPECT_NE(pair.options.seed, 1U);
  EXPECT_TRUE(differ(pair, message));
}

TEST(Report, GivesNoVerdictWhereNothingCanBeSeen) {
  EXPECT_TRUE(have_no_verdict(compute("s = u[0];", "shared uint s;"), "no observable effect"));
  EXPECT_TRUE(have_no_verdict(compute("if (i > 4) out_u[i] = 1;"), "no defined output"));
  EXPECT_TRUE(differ(compute("{{|out_u[i] = 77;}}")));
}

TEST(BadInput, SaysWhichModuleIsAtFault) {
  const Binary good = samples::example_shader();
  EXPECT_TRUE(have_no_verdict({{}, good}, "the original cannot be run: it is not SPIR-V"));
  EXPECT_TRUE(have_no_verdict({good, Binary(good.begin(), good.end() - 1)}, "the optimized module cannot be run"));
  EXPECT_TRUE(have_no_verdict({good, samples::shader_from_the_future()}, "opcode 65000 is unknown"));
}

TEST(BadInput, AHugeIdBoundOrArrayCostsNothing) {
  Pair pair = compute("s[i * 0x4000000] = u[i]; out_u[i] = s[i * 0x4000000];", "shared uint s[0x10000000];");
  pair.original[3] = 0xFFFFFFFF;
  EXPECT_TRUE(agree(pair));
  EXPECT_TRUE(have_no_verdict(compute("uint a[0x10000000]; a[i] = 1; out_u[i] = a[i];"), "too much memory"));
}

TEST(BadInput, RecursionEnds) {
  EXPECT_TRUE(have_no_verdict(kernel_function("u32", "%r = OpFunctionCall %u32 %f %a %b"), "is recursive"));
}

TEST(BadInput, DamagedModulesGetAReport) {
  const Options brief{.min_runs = 2, .max_runs = 2, .steps_per_run = 50'000, .total_steps = 50'000};
  const Binary good = samples::example_shader();
  std::array<unsigned, 3> verdicts{};
  for (uint64_t seed = 0; seed < 600; ++seed) {
    Binary damaged = good;
    uint32_t& word = damaged[hash(seed, 0) % damaged.size()];
    word = seed % 2 == 0 ? word ^ 1U << hash(seed, 1) % 8 : good[hash(seed, 2) % good.size()];
    const Report report = seed % 4 < 2 ? compare(good, damaged, brief) : compare(damaged, good, brief);
    EXPECT_FALSE(report.message.empty());
    ++verdicts.at(static_cast<size_t>(report.verdict));
  }
  for (const unsigned count : verdicts) EXPECT_GT(count, 0U);
}

TEST(LargeInput, DeepCallsAndLongChainsOfBlocksRun) {
  constexpr int depth = 20'000;
  const auto number = [](int n) { return std::to_string(n); };
  std::string text = R"(OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
    OpDecorate %f0 LinkageAttributes "f" Export
    %u32 = OpTypeInt 32 0  %signature = OpTypeFunction %u32  %seven = OpConstant %u32 7 )";
  for (int i = 0; i < depth; ++i) {
    text += " %f" + number(i) + " = OpFunction %u32 None %signature %l" + number(i) + " = OpLabel %r" + number(i) +
            " = OpFunctionCall %u32 %f" + number(i + 1) + " OpReturnValue %r" + number(i) + " OpFunctionEnd";
  }
  text += " %f" + number(depth) + " = OpFunction %u32 None %signature";
  for (int i = 0; i < depth; ++i) text += " %b" + number(i) + " = OpLabel OpBranch %b" + number(i + 1);
  text += " %b" + number(depth) + " = OpLabel OpReturnValue %seven OpFunctionEnd";
  const Binary module = samples::assemble(text);
  EXPECT_TRUE(agree({module, module, {.max_runs = 1}}, "(100%)"));
}

}  // namespace
}  // namespace hone::check::testing
