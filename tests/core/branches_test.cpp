// Long rows and deep nests of ifs, and debug information among them.
#include <gtest/gtest.h>

#include "analysis/verifier.h"
#include "core/loaded.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/walks.h"
#include "passes/debug/debug_values.h"
#include "passes/passes.h"

namespace hone {
namespace {

/// `pattern` for each number below `count`, with `#` for the number and `$` for the next.
std::string repeat(int count, std::string_view pattern, bool backward = false) {
  std::string text;
  for (int step = 0; step < count; ++step) {
    const int i = backward ? count - 1 - step : step;
    for (const char c : pattern)
      text += c == '#' ? std::to_string(i) : c == '$' ? std::to_string(i + 1) : std::string{c};
  }
  return text;
}

int count(const Function& function, Op op) {
  int found = 0;
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) found += function.module().op(value) == op ? 1 : 0;
  }
  return found;
}

int branches_after_one_run(Function& function, Transformation transformation) {
  simplify_branches(function, {transformation});
  verify_function(function);
  return count(function, Op::BranchConditional);
}

std::string nest_of_choices(int depth, const std::string& hint) {
  return "func %f(%c: bool) -> u32\n" + repeat(depth, "in#: BranchConditional %c in$ out#, merge out#" + hint + "\n") +
         "in" + std::to_string(depth) + ": Branch out" + std::to_string(depth) + "\nout" + std::to_string(depth) +
         ": %r" + std::to_string(depth) + " = CopyObject u32 0u\n" +
         repeat(depth, "Branch out#\nout#: %r# = Phi u32 [in#: $u] [out$: %r$]\n", true) + "ReturnValue %r0\n";
}

TEST(Branches, ADeepNestWithFlattenGoesInOneRun) {
  const Loaded in(nest_of_choices(1000, " Flatten"));
  EXPECT_EQ(branches_after_one_run(in.function(), Transformation::IfConversion), 0);
  EXPECT_EQ(count(in.function(), Op::Select), 1000);
}

TEST(Branches, WithoutAHintOnlyTheInnermostIfsGoAndASecondRunChangesNothing) {
  const Loaded in(nest_of_choices(1000, ""));
  const int left = branches_after_one_run(in.function(), Transformation::IfConversion);
  EXPECT_LT(left, 995);
  EXPECT_GT(left, 950);
  const uint64_t epoch = in.function().epoch();
  simplify_branches(in.function(), {Transformation::IfConversion});
  EXPECT_EQ(in.function().epoch(), epoch);
}

TEST(Branches, ALongRowOfFlagsIsThreadedInOneRun) {
  const Loaded in("func %f(%c: bool, %p: ptr<Function, u32>)\n" +
                  repeat(1000,
                         "at#: BranchConditional %c set# test#, merge test#\nset#: Branch test#\n"
                         "test#: %flag# = Phi bool [at#: false] [set#: true]\n"
                         "BranchConditional %flag# hit# at$, merge at$\nhit#: Store %p #u\nBranch at$\n") +
                  "at1000: Return\n");
  EXPECT_EQ(branches_after_one_run(in.function(), Transformation::ThreadBranches), 1000);
}

TEST(Branches, ALongRowOfIfsOnOneConditionGetsNoPhiForEachValueAndIf) {
  const Loaded in("func %f(%c: bool, %p: ptr<Function, u32>)\nat0: " +
                  repeat(1000,
                         "BranchConditional %c arm# at$, merge at$\narm#: Store %p 0u\nBranch at$\n"
                         "at$: %v# = Phi u32 [at#: 0u] [arm#: $u]\n") +
                  repeat(1000, "Store %p %v#\n") + "Return\n");
  const uint32_t size = in.module.size();
  EXPECT_LT(branches_after_one_run(in.function(), Transformation::MergeIfs), 100);
  EXPECT_LT(in.module.size(), size + 20 * 1000);
}

TEST(Branches, ALongRowOfKillsOnOneConditionIsNotWalkedAgainForEach) {
  const Loaded in("func %f(%c: bool)\n" +
                  repeat(1000, "at#: BranchConditional %c kill# at$, merge at$\nkill#: Kill\n") + "at1000: Return\n");
  const int left = branches_after_one_run(in.function(), Transformation::ConditionalDiscard);
  EXPECT_GT(left, 1);
  EXPECT_LT(left, 20);
}

TEST(Branches, MergedAndBypassedBlocksAreCounted) {
  Loaded in(R"(func %f(%c: bool, %p: ptr<Function, u32>)
    entry: Branch test
    test:  BranchConditional %c hit idle, merge done
    hit:   Store %p 1u
           Branch done
    idle:  Branch done
    done:  Return)");
  Tally tally(in.module.arena());
  in.module.tally = &tally;
  merge_blocks(in.function(), {Transformation::MergeBlocks, Transformation::BypassEmptyBlocks});
  std::vector<std::string_view> names;
  for (const auto& [name, times] : tally.rows()) names.insert(names.end(), times, name);
  std::ranges::sort(names);
  EXPECT_EQ(names, (std::vector<std::string_view>{"cfg-cleanup", "merge-blocks"}));
}

const std::string debug_set = "%set = ExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n";

/// The variable and the expression do not matter to these passes.
void describe(Function& function, Value position, Value described) {
  Module& module = function.module();
  const Value any = undef(module, uint_type(module));
  Builder::before(function, position).emit(Op::DebugValue, {}, {module.debug_import, any, described, any});
}

/// For each DebugValue, whether it says that the value is lost.
std::vector<bool> losses_in(const Function& function) {
  std::vector<bool> losses;
  const Module& module = function.module();
  for_each_instruction(function, [&](Value value) {
    if (module.op(value) == Op::DebugValue)
      losses.push_back(is_lost(module, module.operand(value, debug_operand::described)));
  });
  return losses;
}

TEST(Branches, ADebugValueInAnArmDoesNotKeepTheIfAndIsLostWithIt) {
  const Loaded in(debug_set + nest_of_choices(1, ""));
  describe(in.function(), in.function().terminator(in.block("out1")), in.value("r1"));
  EXPECT_EQ(branches_after_one_run(in.function(), Transformation::IfConversion), 0);
  EXPECT_EQ(losses_in(in.function()), std::vector{true});
}

TEST(Branches, ADebugValueOfAFlagNeitherStopsThreadingNorGetsAPhi) {
  const Loaded in(debug_set + R"(func %f(%c: bool, %p: ptr<Function, u32>)
    entry: BranchConditional %c set test, merge test
    set:   Branch test
    test:  %flag = Phi bool [entry: false] [set: true]
           BranchConditional %flag hit done, merge done
    hit:   Store %p 1u
           Branch done
    done:  Return)");
  for (const char* block : {"test", "done"}) {
    describe(in.function(), in.function().terminator(in.block(block)), in.value("flag"));
  }
  EXPECT_EQ(branches_after_one_run(in.function(), Transformation::ThreadBranches), 1);
  EXPECT_EQ(count(in.function(), Op::Phi), 0);
}

TEST(Signatures, ADebugValueKeepsNoParameter) {
  Loaded in(debug_set + R"(func %g(%idle: u32)
    entry: Return
    func %f()
    entry: %1 = FunctionCall void %g 1u
           Return)");
  Function& callee = in.function("g");
  describe(callee, callee.terminator(callee.entry()), in.value("idle"));
  simplify_signatures(in.module);
  verify_module(in.module);
  EXPECT_TRUE(callee.parameters().empty());
  EXPECT_EQ(losses_in(callee), std::vector{true});
}

}  // namespace
}  // namespace hone
