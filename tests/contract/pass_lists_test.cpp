// A list of passes also says what must not happen: engines leave some out on purpose.
#include <gmock/gmock.h>

#include "cli/process.h"
#include "contract/spirv.h"

namespace hone::contract {
namespace {

using hone::testing::Strings;
using ::testing::HasSubstr;
using ::testing::Not;

/// What a compiler for WebGL picks: no inlining, no phis and no merging of blocks.
Strings for_webgl(const Strings& more = {}) {
  Strings flags = {"--eliminate-dead-branches",
                   "--eliminate-dead-functions",
                   "--scalar-replacement",
                   "--convert-local-access-chains",
                   "--eliminate-local-single-block",
                   "--eliminate-local-single-store",
                   "--simplify-instructions",
                   "--eliminate-dead-code-aggressive",
                   "--vector-dce",
                   "--eliminate-dead-inserts",
                   "--if-conversion",
                   "--redundancy-elimination",
                   "--cfg-cleanup"};
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

Spirv optimized(const std::string& shader, const Strings& flags) {
  Options options{.preset = Preset::None};
  for (const std::string& flag : flags) EXPECT_EQ(add_flag(options, flag), std::nullopt);
  return Spirv::compiled(shader).optimized(options);
}

std::string as_webgl(const Spirv& module) {
  const hone::testing::Sandbox sandbox;
  sandbox.write("in.spv", hone::testing::to_bytes(module.words()));
  const hone::testing::Exit exit = sandbox.run(HONE_SPIRV_CROSS, {"--es", "--version", "100", "in.spv"});
  EXPECT_EQ(exit.status, 0) << exit.err;
  return exit.out;
}

TEST(PassLists, CallsStayWithoutAnInliningFlag) {
  EXPECT_EQ(optimized("calls", for_webgl()).count("OpFunctionCall"), 3);
  EXPECT_EQ(optimized("calls", for_webgl({"--wrap-opkill", "--merge-return"})).count("OpFunctionCall"), 3);
  EXPECT_EQ(optimized("calls", for_webgl({"--inline-entry-points-exhaustive"})).count("OpFunctionCall"), 0);
}

TEST(PassLists, NoPhiIsMadeWithoutAFlagForIt) {
  EXPECT_EQ(optimized("loops_for_webgl", for_webgl()).count("OpPhi"), 0);
  EXPECT_GT(optimized("loops_for_webgl", for_webgl({"--eliminate-local-multi-store"})).count("OpPhi"), 0);
}

TEST(PassLists, LoopsKeepTheFormThatWebGlTakes) {
  const std::string source = as_webgl(optimized("loops_for_webgl", for_webgl()));
  EXPECT_THAT(source, HasSubstr("for (int i = 0; i < 4; i++)"));
  EXPECT_THAT(source, HasSubstr("for (int j = 0; j < 8; j++)"));
  EXPECT_THAT(source, HasSubstr("for (int k = 3; k > 0; k--)"));
  EXPECT_THAT(source, Not(HasSubstr("for (;;)")));
}

}  // namespace
}  // namespace hone::contract
