// A trial has to notice each way in which an optimizer can go wrong.

#include "generator/trial.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "generator/generator.h"
#include "generator/instructions.h"

namespace hone::generator {
namespace {

constexpr unsigned programs = 40;

/// An optimizer that does nothing but `rewrite` to each instruction.
Optimizer rewriting(const std::function<void(Instruction&)>& rewrite) {
  return [rewrite](std::span<const uint32_t> words, const Options&) {
    Listing listing = decode(words).value_or(Listing{});
    std::ranges::for_each(listing.instructions, rewrite);
    return Result{encode(listing), {}, {}};
  };
}

Optimizer replacing(Op from, Op to) {
  return rewriting([=](Instruction& instruction) {
    if (instruction.op == from) instruction.op = to;
  });
}

std::string outcome(uint64_t seed, const Optimizer& optimize) {
  const std::optional<Failure> failure = run_trial(generate(seed), {}, optimize);
  return failure ? failure->kind : "passed";
}

unsigned count_outcomes(const std::string& wanted, const Optimizer& optimize) {
  unsigned count = 0;
  for (uint64_t seed = 0; seed < programs; ++seed) count += outcome(seed, optimize) == wanted ? 1 : 0;
  return count;
}

TEST(Trial, PassesAnOptimizerThatChangesNothing) {
  EXPECT_EQ(count_outcomes("passed", rewriting([](Instruction&) {})), programs);
}

TEST(Trial, NoticesWrongIntegerArithmetic) {
  EXPECT_GE(count_outcomes("differs", replacing(Op::BitwiseXor, Op::BitwiseOr)), programs / 10);
}

TEST(Trial, NoticesWrongFloatArithmetic) {
  EXPECT_GE(count_outcomes("differs", replacing(Op::FMul, Op::FAdd)), programs / 10);
}

TEST(Trial, NoticesBranchesThatGoTheWrongWay) {
  bool follows_merge = false;
  const Optimizer swap_arms = rewriting([&](Instruction& instruction) {
    if (follows_merge && instruction.op == Op::BranchConditional) {
      std::swap(instruction.operands[1], instruction.operands[2]);
    }
    follows_merge = instruction.op == Op::SelectionMerge;
  });
  EXPECT_GE(count_outcomes("differs", swap_arms), programs / 3);
}

TEST(Trial, NoticesInvalidOutput) { EXPECT_EQ(outcome(0, replacing(Op::IAdd, Op::FAdd)), "invalid-output"); }

TEST(Trial, CountsErrorsAndWarningsAsFailures) {
  EXPECT_EQ(outcome(0, [](std::span<const uint32_t>, const Options&) { return Result{{}, "no", {}}; }), "error");
  const auto warning = [](std::span<const uint32_t> words, const Options&) {
    return Result{{words.begin(), words.end()}, {}, {"gave up"}};
  };
  EXPECT_EQ(outcome(0, warning), "warning");
}

TEST(Trial, CountsAComparisonOfNothingAsAFailure) {
  // Some programs have other effects than their stores, such as discards.
  unsigned without_verdict = 0;
  for (uint64_t seed = 0; seed < 8; ++seed) {
    Listing listing = decode(generate(seed)).value_or(Listing{});
    std::erase_if(listing.instructions, [](const Instruction& instruction) { return instruction.op == Op::Store; });
    const std::optional<Failure> failure = run_trial(encode(listing), {}, rewriting([](Instruction&) {}));
    without_verdict += failure.value_or(Failure{}).kind == "no-verdict" ? 1 : 0;
  }
  EXPECT_GE(without_verdict, 2);
}

TEST(Trial, TriesThePresetAndListsThatNameEveryTransformation) {
  std::set<std::string> named;
  for (uint64_t seed = 0; seed < programs; ++seed) {
    const std::vector<Options> all = options_for_seed(seed, 1);
    ASSERT_EQ(all.size(), 2);
    EXPECT_EQ(flags_of(all[0]), "-O");
    EXPECT_EQ(all[1].preset, Preset::None);
    named.insert(all[1].transformations.begin(), all[1].transformations.end());
  }
  EXPECT_EQ(named.size(), transformations().size());
}

}  // namespace
}  // namespace hone::generator
