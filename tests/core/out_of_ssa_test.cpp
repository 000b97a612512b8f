// What is too large for a file test, and holds for each form of out of SSA.
#include <gtest/gtest.h>

#include "check/check.h"
#include "core/loaded.h"
#include "hone/hone.h"

namespace hone {
namespace {

/// Nested ifs with empty arms. Every leaf leads to the first operand of one phi.
std::string deep_tree(int depth) {
  std::string text = "func %f(%c: bool, %x: u32) -> u32\nentry: BranchConditional %c in0 done, merge done\n";
  const auto named = [](const char* name, int level) { return name + std::to_string(level); };
  for (int i = 0; i < depth; ++i) {
    text += named("in", i) + ": " + named("%is", i) + " = IEqual bool %x " + std::to_string(i) + "u\n";
    text +=
        named("BranchConditional %is", i) + named(" leaf", i) + named(" in", i + 1) + named(", merge out", i) + "\n";
    text += named("leaf", i) + named(": Branch out", i) + "\n";
  }
  text += named("in", depth) + ": ";
  for (int i = depth - 1; i >= 0; --i) text += named("Branch out", i) + named("\nout", i) + ": ";
  return text + "Branch done\ndone: %r = Phi u32 [out0: 7u] [entry: 9u]\nReturnValue %r\n";
}

constexpr const char* rotation = R"(
  func %f(%x: u32, %y: u32, %z: u32) -> vec4<u32>
  entry:  Branch head
  head:   %a = Phi u32 [entry: %x] [head: %b]
          %b = Phi u32 [entry: %y] [head: %c]
          %c = Phi u32 [entry: %z] [head: %a]
          %d = Phi u32 [entry: %x] [head: %a]
          %i = Phi u32 [entry: 0u] [head: %j]
          %j = IAdd u32 %i 1u
          %more = ULessThan bool %j 5u
          BranchConditional %more head done, merge done, continue head
  done:   %r = CompositeConstruct vec4<u32> %a %b %d %i
          ReturnValue %r
)";

constexpr const char* cycle_with_two_ways_in = R"(
  Capability Kernel
  func %f(%c: bool, %x: u32) -> u32
  entry:  BranchConditional %c left right
  left:   %a = Phi u32 [entry: 0u] [right: %b]
          %s = Phi u32 [entry: %x] [right: %u]
          %n = IAdd u32 %a 1u
          %more = ULessThan bool %n 4u
          BranchConditional %more right done
  right:  %b = Phi u32 [entry: 1u] [left: %n]
          %t = Phi u32 [entry: 5u] [left: %s]
          %u = IMul u32 %t 3u
          Branch left
  done:   %r = IAdd u32 %s %a
          ReturnValue %r
)";

std::vector<Word> run(const std::vector<Word>& words, const char* transformation) {
  Options options;
  options.preset = Preset::None;
  options.transformations = {transformation};
  const Result result = Context().optimize(words, options);
  EXPECT_EQ(result.error, "");
  return result.words;
}

int count(const std::vector<Word>& words, Op op) {
  const Loaded in(words);
  int found = 0;
  for (const Block* block : in.function().blocks()) {
    for (const Value value : in.function().instructions(block)) found += in.module.op(value) == op ? 1 : 0;
  }
  return found;
}

class OutOfSsaTest : public testing::TestWithParam<const char*> {};

TEST_P(OutOfSsaTest, NoPhiIsLeftAndPromotionUndoesIt) {
  for (const std::string& text : {deep_tree(500), std::string(rotation), std::string(cycle_with_two_ways_in)}) {
    const std::vector<Word> input = words_of(text);
    const std::vector<Word> lowered = run(input, GetParam());
    EXPECT_EQ(count(lowered, Op::Phi), 0);
    EXPECT_EQ(check::compare(input, lowered, {}).verdict, check::Verdict::Same);

    const std::vector<Word> promoted = run(lowered, "ssa-rewrite");
    EXPECT_EQ(count(promoted, Op::Variable), 0);
    EXPECT_EQ(check::compare(input, promoted, {}).verdict, check::Verdict::Same);
  }
}

INSTANTIATE_TEST_SUITE_P(Forms, OutOfSsaTest, testing::Values("out-of-ssa", "out-of-ssa=all", "lower-phis"));

TEST(LowerPhis, AStoreReachesEveryLeafOfADeepTree) {
  constexpr int depth = 1000;
  EXPECT_EQ(count(run(words_of(deep_tree(depth)), "lower-phis"), Op::Store), depth + 2);
}

}  // namespace
}  // namespace hone
