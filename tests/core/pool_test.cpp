#include <gtest/gtest.h>

#include "analysis/verifier.h"
#include "binary/writer.h"
#include "core/loaded.h"
#include "hone/hone.h"
#include "ir/builder.h"
#include "ir/value_map.h"
#include "passes/calls/inliner.h"
#include "passes/passes.h"
#include "samples/samples.h"

namespace hone {
namespace {

constexpr const char* identity = R"(
  func %f(%a: u32) -> u32
  entry:  %r = IAdd u32 %a %a
          ReturnValue %r
)";

TEST(Pool, ItsPeakFollowsTheLiveCodeAndNotAllThatWasBuilt) {
  Loaded in(identity);
  Function& function = in.function();
  const uint32_t size_at_start = in.module.size();
  constexpr uint32_t batch = 100;
  for (int round = 0; round < 200; ++round) {
    Builder builder = Builder::before(function, function.terminator(function.entry()));
    Value value = function.parameters()[0];
    for (uint32_t i = 0; i < batch; ++i) value = builder.emit(Op::Not, in.module.type(value), {value});
    remove_dead_code(function);
  }
  EXPECT_LE(in.module.size(), size_at_start + batch);
}

TEST(Pool, ARunThatOutgrowsItStartsOverWithALargerOne) {
  // Each level calls the one below twice, so a few instructions become tens of thousands.
  constexpr int levels = 15;
  std::string text = "Capability Linkage\nfunc %f0(%a: u32) -> u32\nentry: %r = IMul u32 %a %a\nReturnValue %r\n";
  for (int i = 1; i <= levels; ++i) {
    const std::string call = " = FunctionCall u32 %f" + std::to_string(i - 1);
    text += "func %f" + std::to_string(i) + "(%a: u32) -> u32";
    text += i == levels ? " !LinkageAttributes \"f\" Export\n" : "\n";
    text.append("entry: %b").append(call).append(" %a\n%r").append(call).append(" %b\nReturnValue %r\n");
  }
  Loaded in(text);
  int reads = 0;
  Options options{.preset = Preset::None, .transformations = {"inline-entry-points-exhaustive"}};
  options.on_step = [&](const Step& step) { reads += step.name == "read"; };
  const Result result = Context().optimize(write_module(in.module, {}), options);
  ASSERT_EQ(result.error, "");
  EXPECT_GT(reads, 1);
  EXPECT_GT(result.words.size(), 5U << levels);
}

TEST(Pool, InliningManyCallersReusesTheRecordsThatTheLastOneFreed) {
  constexpr int body = 200;
  constexpr int callers = 100;
  std::string text = "func %g(%v0: u32) -> u32\nentry: Nop\n";
  for (int i = 1; i <= body; ++i)
    text += "%v" + std::to_string(i) + " = BitReverse u32 %v" + std::to_string(i - 1) + "\n";
  text += "ReturnValue %v" + std::to_string(body) + "\n";
  for (int i = 0; i < callers; ++i) {
    const std::string name = "f" + std::to_string(i);
    text += "func %" + name + "(%a: u32) -> u32 !LinkageAttributes \"" + name + "\" Export\n";
    text += "entry: %unused = FunctionCall u32 %g %a\nReturnValue %a\n";
  }
  Loaded in("Capability Linkage\n" + text);
  const uint32_t size_at_start = in.module.size();
  const CallGraph graph(in.module);
  Inliner inliner(in.module, graph, {Transformation::Inline});
  size_t built = 0;
  for (Function* function : graph.callees_first().subspan(1)) {
    inliner.inline_calls(*function);
    built += function->size();
    remove_dead_code(*function);
  }
  EXPECT_GE(built, size_t{body} * callers);
  EXPECT_LE(in.module.size(), size_at_start + 3 * body);
}

TEST(Pool, AnErasedRecordIsNotReusedBeforeTheSweep) {
  Loaded in(identity);
  Function& function = in.function();
  const Value sum = in.value("r");
  function.replace(sum, function.parameters()[0]);
  for (int i = 0; i < 10; ++i) EXPECT_NE(in.module.create(Op::Nop, {}), sum);
  EXPECT_EQ(in.module.op(sum), Op::IAdd);

  function.sweep();
  EXPECT_TRUE(in.module.is_freed(sum));
  EXPECT_EQ(in.module[function.terminator(function.entry())].id(0), function.parameters()[0]);
  EXPECT_EQ(in.module.create(Op::Nop, {}), sum);
}

TEST(Pool, AReusedRecordInheritsNothing) {
  Loaded in(identity);
  const Value sum = in.value("r");
  in.module.set_location(sum, in.module.add_location({}));
  in.function().replace(sum, in.function().parameters()[0]);
  in.function().sweep();
  ASSERT_EQ(in.module.create(Op::Nop, {}), sum);
  EXPECT_FALSE(in.module.is_replaced(sum));
  EXPECT_FALSE(in.module.first_annotation(sum));
  EXPECT_EQ(in.module.source_id(sum), 0U);
  EXPECT_EQ(in.module.location(sum), 0U);
  EXPECT_EQ(in.module.block(sum), nullptr);
}

TEST(Pool, OperandsSurviveMovingInAndOutOfTheRecord) {
  Arena arena;
  Module module(arena, 0);
  const Value phi = module.create(Op::Phi, {});
  for (uint32_t count = 1; count <= 100; ++count) {
    module.resize_ids(phi, count);
    module.ids_to_fill(phi).back() = {count};
  }
  for (uint32_t count = 100; count > 0; --count) {
    module.resize_ids(phi, count);
    for (uint32_t i = 0; i < count; ++i) ASSERT_EQ(module[phi].id(i).index, i + 1);
  }
}

TEST(Pool, CompactionClosesTheHolesAndChangesNothingElse) {
  const auto promoted = [](bool compact) {
    Loaded in(samples::example_shader());
    for (Function* function : in.module.functions()) {
      promote_locals(*function, true);
      remove_dead_code(*function);
    }
    EXPECT_LT(in.module.live_count() + 100, in.module.size());
    if (compact) {
      in.module.compact();
      EXPECT_EQ(in.module.live_count() + 1, in.module.size());
      verify_module(in.module);
    }
    // Interned constants and types must still be found.
    const uint32_t globals = in.module.globals.size();
    bool_type(in.module);
    EXPECT_EQ(in.module.globals.size(), globals);
    return write_module(in.module, {});
  };
  EXPECT_EQ(promoted(true), promoted(false));
}

TEST(ValueTables, ComeBackEmpty) {
  Loaded in(identity);
  const Value sum = in.value("r");
  for (int round = 0; round < 3; ++round) {
    ValueMap<uint32_t> map(in.module);
    ValueSet set(in.module);
    EXPECT_EQ(map[sum], 0U);
    map.set(sum, 7);
    EXPECT_EQ(map[sum], 7U);
    EXPECT_TRUE(set.insert(sum));
    EXPECT_FALSE(set.insert(sum));
  }
}

TEST(ValueTables, ForgetAMarkEvenWhenTheirStampsComeAround) {
  Loaded in(identity);
  const Value sum = in.value("r");
  ValueSet(in.module).insert(sum);
  int found = 0;
  for (int round = 0; round < 2 * UINT16_MAX; ++round) found += ValueSet(in.module).contains(sum) ? 1 : 0;
  EXPECT_EQ(found, 0);
}

TEST(ValueTables, GrowWithThePool) {
  Loaded in(identity);
  const Value sum = in.value("r");
  ValueMap<uint32_t> map(in.module);
  ValueMarks<int, 3> marks(in.module);
  map.set(sum, 7);
  marks.set(sum, 2);
  Value last{};
  for (int i = 0; i < 5000; ++i) last = in.module.create(Op::Nop, {});
  EXPECT_EQ(std::pair(map[last], marks[last]), std::pair(0U, 0));
  EXPECT_EQ(std::pair(map[sum], marks[sum]), std::pair(7U, 2));
}

TEST(Pool, PadsFewOperandsWithNoneAndNeverWithALiteral) {
  Loaded in(identity);
  const Value a = in.function().parameters()[0];
  const Value sum = in.value("r");
  const auto visited = [&](Ids ids, Literals literals) {
    std::vector<Value> seen;
    const Value user = in.module.create(Op::Nop, {}, ids, literals);
    in.module.for_each_operand_or_none(in.module[user], [&](Value operand) { seen.push_back(operand); });
    return seen;
  };
  const Value none{};
  EXPECT_EQ(visited({}, {7}), (std::vector{none, none, none}));
  EXPECT_EQ(visited({sum}, {7, 8}), (std::vector{sum, none, none}));
  EXPECT_EQ(visited({a, sum}, {7, 8, 9}), (std::vector{a, sum, none}));
  in.function().replace(sum, a);
  EXPECT_EQ(visited({a, a, sum}, {}), (std::vector{a, a, a}));
  EXPECT_EQ(visited({a, a, a, sum}, {}), (std::vector{a, a, a, a}));
}

}  // namespace
}  // namespace hone
