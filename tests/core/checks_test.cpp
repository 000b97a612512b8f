// Each check of the checked build, shown to fire on a pass that is wrong in just that way.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "analysis/cache.h"
#include "core/loaded.h"
#include "ir/flow_editor.h"
#include "pipeline/steps.h"

namespace hone {
namespace {

using testing::HasSubstr;

class Checks : public testing::Test {
 protected:
  void SetUp() override {
    if (!checked_build) GTEST_SKIP() << "this needs -DHONE_CHECKED=ON";
  }

  /// What the checks say after `pass`.
  std::string complaint(const std::function<void()>& pass) {
    const Options options;
    try {
      Steps(in.module, options, {}).run("faulty", function, pass);
    } catch (const InternalError& error) {
      return error.what();
    }
    return "";
  }

  Loaded in{std::string(R"(
    func %f(%c: bool, %a: u32) -> u32
    entry:  %v = Variable ptr<Function, u32>
            %w = Variable ptr<Function, u32>
            %x = Load u32 %v
            %y = Not u32 %x
            BranchConditional %c outer done, merge done
    outer:  %z = Not u32 %a
            BranchConditional %c inner join, merge join
    inner:  Branch join
    join:   Branch done
    done:   %r = Phi u32 [entry: %y] [join: %z]
            ReturnValue %r
  )")};
  Function& function = in.function();
  Module& module = in.module;
};

TEST_F(Checks, AcceptAPassThatDoesNothingOrEditsProperly) {
  local_uses(function);
  EXPECT_EQ(complaint([] {}), "");
  EXPECT_EQ(complaint([&] { function.replace(in.value("y"), in.value("a")); }), "");
}

TEST_F(Checks, NameThePass) {
  EXPECT_EQ(complaint([&] { function.erase(in.value("x")); }), "after faulty, an operand has been erased");
}

TEST_F(Checks, FindAUseOfAFreedRecord) {
  const auto pass = [&] {
    function.erase(in.value("x"));
    function.free_erased();
  };
  EXPECT_THAT(complaint(pass), HasSubstr("an operand has been freed"));
}

TEST_F(Checks, PoisonAFreedRecord) {
  const Value y = in.value("y");
  const Inst& stale = module[y];
  function.replace(y, in.value("a"));
  function.sweep();
  EXPECT_EQ(stale.type.index, 0xDDDDDDDDU);
  EXPECT_THROW(module.op(y), InternalError);
  EXPECT_THROW(module.free(y), InternalError);
}

TEST_F(Checks, FindAUseBeforeItsDefinition) {
  EXPECT_THAT(complaint([&] { function.set_operand(in.value("y"), 0, in.value("y")); }),
              HasSubstr("before it is made"));
}

TEST_F(Checks, FindAUseThatIsNotDominated) {
  const auto pass = [&] { function.set_operand(function.terminator(in.block("done")), 0, in.value("z")); };
  EXPECT_THAT(complaint(pass), HasSubstr("does not dominate"));
}

TEST_F(Checks, FindAPhiThatDoesNotFitItsBlock) {
  EXPECT_THAT(complaint([&] { function.rewrite(in.value("r"), Op::Phi, {in.value("a")}); }),
              HasSubstr("a phi does not fit"));
}

TEST_F(Checks, FindAMissingTerminator) {
  EXPECT_THAT(complaint([&] { function.erase(function.terminator(in.block("done"))); }), HasSubstr("terminator"));
}

TEST_F(Checks, FindAnEdgeWithOneEnd) {
  EXPECT_THAT(complaint([&] { in.block("inner")->successors[0].block = in.block("done"); }),
              HasSubstr("ends of an edge"));
}

TEST_F(Checks, FindABranchThatLeavesTwoSelections) {
  const auto pass = [&] {
    FlowEditor editor(function);
    editor.jump(in.block("inner"), in.block("done"));
    editor.finish();
  };
  EXPECT_THAT(complaint(pass), HasSubstr("a construct that it may not leave"));
}

TEST_F(Checks, FindABlockOrderThatWasNotRestored) {
  EXPECT_THAT(complaint([&] { FlowEditor(function).split_before(in.value("z")); }), HasSubstr("block order is stale"));
}

TEST_F(Checks, FindStaleDominance) {
  dominance(function);
  FlowEditor editor(function);
  editor.split_before(in.value("z"));
  editor.finish();
  EXPECT_THAT(complaint([&] { function.analyses->dominance.epoch = function.flow_epoch(); }),
              HasSubstr("dominance is stale"));
}

TEST_F(Checks, FindStaleConstructs) {
  constructs(function);
  const auto pass = [&] {
    module.rewrite(function.terminator(in.block("outer")), Op::Switch, {in.value("a")}, {1, 1});
  };
  EXPECT_THAT(complaint(pass), HasSubstr("constructs are stale"));
}

TEST_F(Checks, FindStaleUsesOfLocals) {
  local_uses(function);
  EXPECT_THAT(complaint([&] { module.ids_to_fill(in.value("x"))[0] = in.value("w"); }), HasSubstr("locals are stale"));
}

TEST_F(Checks, FindCodeThatChangedWhileNothingDid) {
  EXPECT_THAT(complaint([&] { module.ids_to_fill(in.value("y"))[0] = in.value("a"); }),
              HasSubstr("code changed without a record"));
}

TEST_F(Checks, FindControlFlowThatChangedWhileNothingDid) {
  const auto pass = [&] {
    Block* const outer = in.block("outer");
    std::swap(outer->successors[0], outer->successors[1]);
    for (uint32_t i = 0; i < 2; ++i) outer->successor(i)->predecessors[outer->successors[i].position].position = i;
  };
  EXPECT_THAT(complaint(pass), HasSubstr("control flow changed without a record"));
}

TEST_F(Checks, AcceptASweepOfWhatAnEarlierPassErased) {
  const Options options;
  module.erase_global(module.intern(Op::Undef, module.type(in.value("a"))));
  EXPECT_NO_THROW(Steps(module, options, {}).run("sweep", module, [&] { module.sweep_globals(); }));
}

TEST_F(Checks, FindGlobalsThatChangedWhileNothingDid) {
  const Options options;
  const auto pass = [&] { module.add_flags(module.globals.back(), {Flag::RelaxedPrecision}); };
  EXPECT_THROW(Steps(module, options, {}).run("faulty", module, pass), InternalError);
}

}  // namespace
}  // namespace hone
