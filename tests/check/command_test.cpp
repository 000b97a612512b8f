// `hone check` and `hone --check`.
#include <algorithm>
#include <array>

#include "check/pairs.h"
#include "cli/fixture.h"
#include "cli/optimize/self_check.h"

namespace hone::testing {
namespace {

using check::Verdict;
using check::testing::compute;
using check::testing::Pair;

class CheckCommand : public CommandLine {
 protected:
  Exit check(const Pair& pair, Strings flags = {}) const {
    write("a.spv", to_bytes(pair.original));
    write("b.spv", to_bytes(pair.optimized));
    flags.insert(flags.begin(), {"check", "a.spv", "b.spv"});
    return hone(flags);
  }
};

TEST_F(CheckCommand, ExitsWithZeroForAgreement) {
  const Exit exit = check(compute("out_u[i] = u[i] {{* 2|<< 1}};"));
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(exit.out, "no difference in 64 runs, which reached 1 of 1 block (100%)\n");
}

TEST_F(CheckCommand, ExitsWithOneForADifference) {
  const Exit exit = check(compute("out_u[i] = {{1|2}};"), {"--seed", "77"});
  EXPECT_EQ(exit.status, 1);
  EXPECT_TRUE(contains(exit.out, "is 1 in the original and 2 in the optimized module (seed 77)\n"));
}

TEST_F(CheckCommand, ExitsWithTwoForAnythingElse) {
  const Exit no_effect = check(compute(""));
  EXPECT_EQ(no_effect.status, 2);
  EXPECT_TRUE(contains(no_effect.out, "no verdict"));
  for (const Strings& arguments : std::vector<Strings>{{"check", "in.spv"},
                                                       {"check", "in.spv", "absent.spv"},
                                                       {"check", "in.spv", "in.spv", "--spec", "3"},
                                                       {"check", "in.spv", "in.spv", "--nonsense"}}) {
    const Exit exit = hone(arguments);
    EXPECT_EQ(exit.status, 2);
    EXPECT_TRUE(exit.err.starts_with("error: ")) << exit.err;
  }
}

TEST_F(CheckCommand, HoldsSpecializationConstants) {
  const Pair frozen = compute("out_f[i] = b ? x : 0;",
                              "{{layout(constant_id = 0)|}} const bool b = {{false|true}};"
                              "{{layout(constant_id = 1)|}} const float x = 2.5;");
  EXPECT_EQ(check(frozen, {"--default-specs"}).status, 1);
  EXPECT_EQ(check(frozen, {"--spec=0=true"}).status, 1);
  EXPECT_EQ(check(frozen, {"--spec", "0=true", "--default-specs"}).status, 0);
  EXPECT_EQ(check(frozen, {"--spec", "0=true", "--spec", "1=2.5"}).status, 0);
}

TEST_F(CheckCommand, CheckedOptimizationWritesTheSameResult) {
  EXPECT_TRUE(succeeds_silently(hone({"-O", "--check", "in.spv", "-o", "out.spv"})));
  EXPECT_EQ(read("out.spv"), optimized());
}

TEST_F(CheckCommand, CheckedOptimizationWarnsIfItHasNoVerdict) {
  write("in.spv", to_bytes(compute("").original));
  const Exit exit = hone({"-O", "--check", "in.spv", "-o", "out.spv"});
  EXPECT_EQ(exit.status, 0);
  EXPECT_TRUE(contains(exit.err, "warning: in.spv: no verdict"));
  EXPECT_NE(read("out.spv"), old_output);
}

/// An optimizer that turns the original of a pair into the other module once all the `culprits` are permitted.
check::Report check_with_culprits(const Pair& pair, const Strings& culprits, Options options = {}) {
  static constexpr std::array<TransformationInfo, 4> known = {
      {{"first", "", true}, {"second", "", true}, {"third", "", true}, {"extra", "", false}}};
  if (std::exchange(options.preset, Preset::None) != Preset::None) {
    options.transformations.insert(options.transformations.end(), {"first", "second", "third"});
  }
  const auto optimize = [&](std::span<const uint32_t>, const Options& given) {
    const bool breaks = std::ranges::all_of(culprits, [&](const std::string& name) {
      return std::ranges::count(given.transformations, name) + std::ranges::count(given.conversions, name) != 0;
    });
    return Result{breaks ? pair.optimized : pair.original, "", {}};
  };
  return cli::self_check(pair.original, Result{pair.optimized, "", {}}, options, {known, optimize});
}

TEST(SelfCheck, NamesTheFirstTransformationAtFault) {
  const Pair broken = compute("out_u[i] = {{1|2}};");
  const auto blamed = [&](const Strings& culprits, const Options& options = {}) {
    const check::Report report = check_with_culprits(broken, culprits, options);
    EXPECT_EQ(report.verdict, Verdict::Differs);
    EXPECT_TRUE(contains(report.message, "is 1 in the original and 2"));
    return report.message.substr(0, report.message.find(' '));
  };
  EXPECT_EQ(blamed({"second"}), "--second");
  EXPECT_EQ(blamed({"third", "first"}), "--third");
  EXPECT_EQ(blamed({"extra"}, {.transformations = {"extra"}}), "--extra");
  EXPECT_EQ(blamed({}, {.preset = Preset::None, .transformations = {"third", "second"}}), "--second");
  EXPECT_FALSE(blamed({"extra"}).starts_with("--"));
}

TEST(SelfCheck, AllowsForFrozenConstantsOnlyIfThatWasAskedFor) {
  const Pair frozen = compute("out_u[i] = n;", "{{layout(constant_id = 0)|}} const uint n = 7;");
  EXPECT_EQ(check_with_culprits(frozen, {"first"}).verdict, Verdict::Differs);
  EXPECT_EQ(check_with_culprits(frozen, {"first"}, {.conversions = {"freeze-spec-const"}}).verdict, Verdict::Same);
}

TEST(SelfCheck, RunsTheInputWithTheValuesThatWereSetBeforeFreezing) {
  const Pair frozen = compute("out_u[i] = n;", "{{layout(constant_id = 4)|}} const uint n = {{7|9}};");
  const auto verdict = [&](const Strings& conversions) {
    return check_with_culprits(frozen, {"first"}, {.conversions = conversions}).verdict;
  };
  EXPECT_EQ(verdict({"set-spec-const-default-value=1:2 4:9", "freeze-spec-const"}), Verdict::Same);
  EXPECT_EQ(verdict({"set-spec-const-default-value=4:8", "freeze-spec-const"}), Verdict::Differs);
  EXPECT_EQ(verdict({"freeze-spec-const", "set-spec-const-default-value=4:9"}), Verdict::Differs);
}

TEST(SelfCheck, NamesAConversionAtFault) {
  const Pair broken = compute("out_u[i] = {{1|2}};");
  const Options options{.conversions = {"harmless", "faulty=1"}};
  EXPECT_TRUE(check_with_culprits(broken, {"second", "faulty=1"}, options).message.starts_with("--faulty changes"));
}

TEST(SelfCheck, HasNoVerdictOnWhatAConversionChangesOnPurposeButChecksTheRest) {
  const Pair changed = compute("out_u[i] = {{1|2}};");
  const Options options{.conversions = {"switch-descriptorset=0:1"}};
  const check::Report report = check_with_culprits(changed, options.conversions, options);
  EXPECT_EQ(report.verdict, Verdict::NoVerdict);
  EXPECT_TRUE(contains(report.message, "no verdict: --switch-descriptorset changes bindings on purpose"));
  EXPECT_TRUE(check_with_culprits(changed, {"second"}, options).message.starts_with("--second changes"));
}

}  // namespace
}  // namespace hone::testing
