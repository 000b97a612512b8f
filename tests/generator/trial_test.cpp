// A trial has to notice each way in which an optimizer can go wrong.

#include "generator/trial.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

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

const Options legalizing = {.preset = Preset::None, .transformations = {"legalize-hlsl"}};

/// Legalizes, and then has the last access to a descriptor of this class use another of the same type.
Optimizer confusing(spv::StorageClass storage, bool& has_confused) {
  return [storage, &has_confused](std::span<const uint32_t> words, const Options& options) {
    Listing listing = decode(Context().optimize(words, options).words).value_or(Listing{});
    std::map<Word, Word> others;
    std::map<Word, Word> latest_of_type;
    Word* last_use = nullptr;
    for (Instruction& instruction : listing.instructions) {
      std::vector<Word>& operands = instruction.operands;
      if (instruction.op == Op::Variable && operands[0] == static_cast<Word>(storage)) {
        if (const Word other = std::exchange(latest_of_type[instruction.type], instruction.result))
          others[instruction.result] = other;
      } else if ((instruction.op == Op::Load || instruction.op == Op::AccessChain) && others.contains(operands[0])) {
        last_use = operands.data();
      }
    }
    has_confused = last_use != nullptr;
    if (has_confused) *last_use = others[*last_use];
    return Result{encode(listing), {}, {}};
  };
}

// The access that is changed is often one arm of a choice, and some arms can never be taken.
TEST(Trial, NoticesOneAccessToTheWrongResource) {
  for (const auto storage : {spv::StorageClass::UniformConstant, spv::StorageClass::StorageBuffer}) {
    constexpr unsigned wanted = 8;
    unsigned tried = 0;
    unsigned noticed = 0;
    for (uint64_t seed = 0; tried < wanted && seed < 200; ++seed) {
      const std::vector<uint32_t> input = generate_unlegalized(seed);
      bool has_confused = false;
      Result wrong = confusing(storage, has_confused)(input, legalizing);
      if (!has_confused) continue;
      ++tried;
      const auto failure =
          run_trial(input, legalizing, [&](std::span<const uint32_t>, const Options&) { return wrong; });
      noticed += failure && failure->kind == "differs" ? 1 : 0;
    }
    EXPECT_GE(noticed, wanted * 3 / 4);
  }
}

TEST(Trial, FailsAnOptimizerThatDoesNotLegalize) {
  if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "This needs SPIRV-Tools 2026.4.";
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const auto failure = run_trial(generate_unlegalized(seed), legalizing, rewriting([](Instruction&) {}));
    EXPECT_EQ(failure.value_or(Failure{}).kind, "invalid-output");
  }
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
