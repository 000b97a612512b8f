#include <gtest/gtest.h>

#include <random>

#include "analysis/cache.h"
#include "analysis/call_graph.h"
#include "core/loaded.h"
#include "ir/flow_editor.h"
#include "passes/calls/inliner.h"
#include "passes/passes.h"
#include "passes/variables/private_to_local.h"

namespace hone {
namespace {

// Nothing in %f can be improved. %g has a foldable sum, and %h a foldable branch.
constexpr const char* three_functions = R"(
  Capability Linkage
  func %f(%n: u32, %p: ptr<Function, u32>) -> u32 !LinkageAttributes "f" Export
  entry:  Branch head
  head:   %i = Phi u32 [entry: 0u] [next: %j]
          %more = ULessThan bool %i %n
          BranchConditional %more body done, merge done, continue next
  body:   Switch %i join [1: one], merge join
  one:    Store %p %i
          Branch join
  join:   Branch next
  next:   %j = IAdd u32 %i 1u
          Branch head
  done:   ReturnValue %i

  func %g(%c: bool) -> u32 !LinkageAttributes "g" Export
  start:  BranchConditional %c yes no, merge unreachable
  yes:    %sum = IAdd u32 1u 2u
          ReturnValue %sum
  no:     ReturnValue 0u

  func %h() -> u32 !LinkageAttributes "h" Export
  first:  BranchConditional true taken skipped, merge unreachable
  taken:  ReturnValue 1u
  skipped: ReturnValue 0u
)";

Transformations everything() {
  Transformations all;
  for (const TransformationRow& row : transformation_table) all.add(row.transformation);
  return all;
}

/// Asks for every analysis, and returns how many were not kept.
uint32_t recomputed(Function& function) {
  const uint32_t before = function.analyses ? function.analyses->computations : 0;
  dominance(function);
  constructs(function);
  local_uses(function);
  return function.analyses->computations - before;
}

TEST(Cache, PassesThatChangeNothingKeepEverything) {
  Loaded in(three_functions);
  Function& function = in.function();
  recomputed(function);
  const uint32_t computations = function.analyses->computations;
  const uint64_t epoch = function.epoch();

  const CallGraph graph(in.module);
  Inliner(in.module, graph, everything()).inline_calls(function);
  EXPECT_TRUE(merge_returns(function));
  PrivateLocalizer(in.module).localize(function);
  uint64_t budget = 1000;
  split_locals(function, false, budget);
  promote_locals(function, true);
  convert_local_access_chains(function);
  EXPECT_FALSE(simplify(function, everything()).is_unsettled);
  remove_dead_code(function);
  merge_blocks(function, everything());
  place_handles(function);
  repair_indices(function);

  EXPECT_EQ(function.epoch(), epoch);
  recomputed(function);
  EXPECT_EQ(function.analyses->computations, computations);
}

TEST(Cache, PassesThatFindVariablesButCannotTakeThemKeepEverything) {
  Loaded in(R"(
    %Row = TypeArray u32 4u
    func %f(%i: u32) -> u32
    entry:  %row = Variable ptr<Function, %Row>
            %p = AccessChain ptr<Function, u32> %row %i
            %r = Load u32 %p
            ReturnValue %r
  )");
  recomputed(in.function());
  uint64_t budget = 1000;
  split_locals(in.function(), true, budget);
  promote_locals(in.function(), true);
  convert_local_access_chains(in.function());
  EXPECT_EQ(recomputed(in.function()), 0U);
}

TEST(Cache, ChangingValuesKeepsTheAnalysesOfControlFlow) {
  Loaded in(three_functions);
  Function& function = in.function("g");
  recomputed(function);
  const uint64_t flow_epoch = function.flow_epoch();
  simplify(function, everything());
  EXPECT_EQ(function.flow_epoch(), flow_epoch);
  EXPECT_EQ(recomputed(function), 1U);  // the uses of locals
}

TEST(Cache, ChangingControlFlowDropsThatFunctionsAnalysesAndNoOthers) {
  Loaded in(three_functions);
  for (Function* function : in.module.functions()) recomputed(*function);
  simplify(in.function("h"), everything());
  EXPECT_EQ(recomputed(in.function("h")), 3U);
  EXPECT_EQ(recomputed(in.function("f")), 0U);
  EXPECT_EQ(recomputed(in.function("g")), 0U);
}

TEST(BlockOrder, EachConstructIsOneRangeWhateverTheInputsOrder) {
  const Loaded in(R"(
    func %f(%c: bool)
    entry:  Branch head
    head:   BranchConditional %c body done, merge done, continue next
    done:   Return
    body:   BranchConditional %c leave join, merge join
    join:   Branch next
    next:   Branch head
    leave:  Return
  )");
  uint32_t index = 0;
  for (const char* name : {"entry", "head", "body", "leave", "join", "next", "done"}) {
    EXPECT_EQ(in.block(name)->index, index++) << name;
  }
}

TEST(Constructs, KnowEachBlocksSelectionLoopAndSwitch) {
  const Loaded in(three_functions);
  const Constructs& nesting = constructs(in.function());
  Block* const loop = in.block("head");
  Block* const choice = in.block("body");
  EXPECT_EQ(nesting[loop], Nesting{});
  EXPECT_EQ(nesting[in.block("done")], Nesting{});
  EXPECT_EQ(nesting[in.block("one")], (Nesting{choice, loop, choice, 2, false, false}));
  EXPECT_EQ(nesting[in.block("join")], (Nesting{loop, loop, nullptr, 1, false, false}));
  EXPECT_EQ(nesting[in.block("next")], (Nesting{loop, loop, nullptr, 1, true, true}));
  EXPECT_EQ(nesting.loop_around(loop), loop);
  EXPECT_TRUE(is_past(loop, in.block("done")));
  EXPECT_FALSE(is_past(loop, in.block("next")));
}

bool is_reachable_without(const Function& function, const Block* target, const Block* avoided) {
  std::vector<bool> seen(function.blocks().size());
  std::vector<const Block*> pending = {function.entry()};
  while (!pending.empty()) {
    const Block* const block = pending.back();
    pending.pop_back();
    if (block == avoided || seen[block->index]) continue;
    seen[block->index] = true;
    for (const Edge edge : block->successors) pending.push_back(edge.block);
  }
  return seen[target->index];
}

TEST(Dominance, AgreesWithItsDefinitionOnRandomGraphs) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const unsigned count = 2 + random() % 14;
    const auto target = [&] { return " b" + std::to_string(1 + random() % count); };
    std::string text = "Capability Kernel\nfunc %f(%c: bool)\n";
    for (unsigned i = 0; i <= count; ++i) {
      text += "b" + std::to_string(i) + (random() % 3 == 0 ? ": Branch" : ": BranchConditional %c" + target());
      text += target() + "\n";
    }
    const Loaded in(text);
    const Dominance& tree = dominance(in.function());
    for (const Block* a : in.function().blocks()) {
      for (const Block* b : in.function().blocks()) {
        ASSERT_EQ(tree.dominates(a, b), !is_reachable_without(in.function(), b, a)) << text;
      }
    }
  }
}

TEST(CallGraph, OrdersCalleesFirstAndCutsCycles) {
  Loaded in(R"(
    Capability Kernel
    func %unused()
    a:  %1 = FunctionCall void %leaf
        Return
    func %leaf()
    b:  Return
    func %loop()
    c:  %2 = FunctionCall void %loop
        %3 = FunctionCall void %leaf
        Return
    func %f()
    d:  %4 = FunctionCall void %leaf
        %5 = FunctionCall void %loop
        Return
  )");
  const CallGraph graph(in.module);
  const std::vector<Function*> order(graph.callees_first().begin(), graph.callees_first().end());
  EXPECT_EQ(order, (std::vector{&in.function("leaf"), &in.function("loop"), &in.function("f")}));
  EXPECT_EQ(graph[in.function("leaf")].call_sites, 2U);
  EXPECT_FALSE(graph[in.function("leaf")].is_recursive);
  EXPECT_TRUE(graph[in.function("loop")].is_recursive);
  EXPECT_FALSE(graph[in.function("unused")].is_reachable);
}

}  // namespace
}  // namespace hone
