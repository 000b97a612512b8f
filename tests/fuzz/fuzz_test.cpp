// The fuzzer's parts, without libFuzzer, so that any compiler can run them.

#include <gtest/gtest.h>

#include "fuzz/examine.h"
#include "fuzz/mutator.h"
#include "generator/generator.h"
#include "generator/instructions.h"

namespace hone::fuzz {
namespace {

using Words = std::vector<uint32_t>;

constexpr unsigned programs = 40;
constexpr unsigned mutants_of_each = 50;
constexpr unsigned mutants = programs * mutants_of_each;

/// How many mutants of generated programs `holds(original, mutant)` is true of.
template <class Predicate>
unsigned count_mutants(Predicate holds) {
  unsigned count = 0;
  for (uint64_t program = 0; program < programs; ++program) {
    const Words original = generator::generate(program);
    for (uint64_t seed = program * mutants_of_each; seed < (program + 1) * mutants_of_each; ++seed) {
      SCOPED_TRACE(testing::Message() << "program " << program << ", mutation " << seed);
      count += holds(original, mutate(original, seed).value_or(Words{})) ? 1 : 0;
    }
  }
  return count;
}

TEST(Mutator, KeepsInstructionsWhole) {
  EXPECT_EQ(count_mutants([](const Words&, const Words& mutant) { return generator::decode(mutant).has_value(); }),
            mutants);
}

TEST(Mutator, ChangesMostInputs) {
  EXPECT_GT(count_mutants([](const Words& original, const Words& mutant) { return mutant != original; }),
            mutants * 3 / 4);
}

TEST(Mutator, DeclinesWordsThatAreCutShort) {
  Words words = generator::generate(0);
  words.resize(header_words + 1);
  EXPECT_FALSE(mutate(words, 0));
}

TEST(Mutator, OftenGetsPastTheReader) {
  Context context;
  const unsigned accepted = count_mutants([&](const Words& original, const Words& mutant) {
    return mutant != original && context.optimize(mutant, {.preset = Preset::None}).ok();
  });
  EXPECT_GT(accepted, mutants / 5);
}

TEST(Examine, AcceptsARefusalButNoInternalError) {
  const auto failing_with = [](const char* error) {
    return [=](std::span<const uint32_t>, const Options&) { return Result{{}, error, {}}; };
  };
  EXPECT_FALSE(examine({}, failing_with("not SPIR-V")));
  EXPECT_EQ(examine({}, failing_with("internal error: stale alias")), "internal error: stale alias");
}

TEST(Examine, NoticesAnOutputThatCannotBeRead) {
  const auto truncating = [](std::span<const uint32_t> words, const Options&) {
    return words.size() > header_words ? Result{{words[0]}, {}, {}} : Result{{}, "cut short", {}};
  };
  EXPECT_EQ(examine(generator::generate(0), truncating), "hone refuses its own output: cut short");
}

TEST(Examine, FindsNothingInMutantsOfGeneratedPrograms) {
  const generator::Optimizer optimize = generator::hone_optimizer();
  count_mutants([&](const Words&, const Words& mutant) {
    EXPECT_EQ(examine(mutant, optimize).value_or(""), "");
    return true;
  });
}

}  // namespace
}  // namespace hone::fuzz
