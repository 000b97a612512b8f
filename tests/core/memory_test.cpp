#include <gtest/gtest.h>

#include <random>
#include <set>
#include <sstream>

#include "analysis/demands.h"
#include "analysis/memory_accesses.h"
#include "core/loaded.h"
#include "passes/passes.h"

namespace hone {
namespace {

constexpr const char* buffers = R"(
  %Item = TypeStruct u32 u32 !0:Offset 0 !1:Offset 4
  %Items = TypeRuntimeArray %Item !ArrayStride 8
  %Data = TypeStruct %Items !Block !0:Offset 0
  %a = Variable ptr<StorageBuffer, %Data> !DescriptorSet 0 !Binding 0
  %b = Variable ptr<StorageBuffer, %Data> !DescriptorSet 0 !Binding 1
  %own = Variable ptr<StorageBuffer, %Data> !DescriptorSet 0 !Binding 2 !Restrict
)";

size_t count_of(const Function& function, Op op) {
  size_t count = 0;
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) count += function.module().op(value) == op ? 1 : 0;
  }
  return count;
}

TEST(Places, OverlapUnlessSomeLevelTellsThemApart) {
  const Loaded in(std::string(buffers) + R"(
    func %f(%i: u32, %j: u32)
    entry:  %next = IAdd u32 %i 1u
            %wrapped = ISub u32 %i 4294967295u
            %item = AccessChain ptr<StorageBuffer, %Item> %a 0 %i
            %x = AccessChain ptr<StorageBuffer, u32> %item 0
            %next_x = AccessChain ptr<StorageBuffer, u32> %a 0 %next 0
            %wrapped_x = AccessChain ptr<StorageBuffer, u32> %a 0 %wrapped 0
            %other_x = AccessChain ptr<StorageBuffer, u32> %a 0 %j 0
            %other_y = AccessChain ptr<StorageBuffer, u32> %a 0 %j 1
            %b_y = AccessChain ptr<StorageBuffer, u32> %b 0 %i 1
            %own_x = AccessChain ptr<StorageBuffer, u32> %own 0 %i 0
            Return
  )");
  Places places(in.function());
  const auto overlaps_x = [&](const char* name) {
    const Place x = places.of(in.value("x"));
    const Place other = places.of(in.value(name));
    EXPECT_EQ(places.may_overlap(x, other), places.may_overlap(other, x)) << name;
    return places.may_overlap(x, other);
  };
  for (const char* name : {"x", "item", "a", "other_x", "b_y"}) EXPECT_TRUE(overlaps_x(name)) << name;
  for (const char* name : {"next_x", "other_y", "own_x"}) EXPECT_FALSE(overlaps_x(name)) << name;
  EXPECT_EQ(places.of(in.value("next_x")), places.of(in.value("wrapped_x")));
}

TEST(Places, InAKernelAnIndexMayLeaveItsArray) {
  const Loaded in(R"(
    Capability Kernel
    %Row = TypeArray u32 2u
    %S = TypeStruct %Row u32
    func %f(%s: ptr<CrossWorkgroup, %S>, %generic: ptr<Generic, u32>, %i: u32)
    entry:  %any = AccessChain ptr<CrossWorkgroup, u32> %s 0u %i
            %first = AccessChain ptr<CrossWorkgroup, u32> %s 0u 0u
            %tail = AccessChain ptr<CrossWorkgroup, u32> %s 1u
            Return
  )");
  Places places(in.function());
  const Place tail = places.of(in.value("tail"));
  EXPECT_TRUE(places.may_overlap(tail, places.of(in.value("any"))));
  EXPECT_TRUE(places.may_overlap(tail, places.of(in.value("generic"))));
  EXPECT_FALSE(places.may_overlap(tail, places.of(in.value("first"))));
}

/// A kernel with arbitrary edges, in which each block loads a variable and some then store to it.
std::string random_kernel(std::mt19937& random, unsigned count) {
  std::ostringstream text;
  text << "Capability Kernel\nfunc %f(%c: bool, %p: ptr<CrossWorkgroup, u32>)\n";
  for (unsigned i = 0; i < count; ++i) {
    text << "n" << i << ": %x" << i << " = Load u32 %p\n" << (random() % 4 == 0 ? "Store %p 7u\n" : "");
    const unsigned target = 1 + random() % (count - 1);
    if (i + 1 == count) {
      text << "Return\n";
    } else if (target == i + 1 || random() % 3 == 0) {
      text << "Branch n" << i + 1 << "\n";
    } else {
      text << "BranchConditional %c n" << i + 1 << " n" << target << "\n";
    }
  }
  return text.str();
}

/// Whether a path from the start of `from` to the start of `to` has a store and does not come back to `from`.
bool has_path_with_store(const MemoryAccesses& accesses, const Block* from, const Block* to) {
  std::set<std::pair<const Block*, bool>> seen;
  std::vector<std::pair<const Block*, bool>> pending = {{from, false}};
  while (!pending.empty()) {
    const auto [block, had_store] = pending.back();
    pending.pop_back();
    const uint32_t second = accesses.start(block).next + 1;
    const bool has_store =
        had_store || (second < accesses.end(block).next && accesses.all()[second].kind == Access::Store);
    for (const Edge edge : block->successors) {
      if (edge.block != from && seen.emplace(edge.block, has_store).second) pending.emplace_back(edge.block, has_store);
    }
  }
  return seen.contains({to, true});
}

TEST(MemoryAccesses, NoPathWritesWhatIsCalledUnchanged) {
  std::mt19937 random(1);
  unsigned unchanged = 0;
  for (unsigned trial = 0; trial < 500; ++trial) {
    const std::string text = random_kernel(random, 3 + trial % 8);
    const Loaded in(text);
    Function& function = in.function();
    const Dominance tree(function);
    MemoryAccesses accesses(function);
    for (const Block* from : function.blocks()) {
      for (const Block* to : function.blocks()) {
        if (from == to || !tree.dominates(from, to)) continue;
        if (!accesses.is_unchanged(accesses.all()[0].place, accesses.start(from), accesses.start(to))) continue;
        ++unchanged;
        ASSERT_FALSE(has_path_with_store(accesses, from, to)) << text << from->index << " to " << to->index;
      }
    }
  }
  EXPECT_GT(unchanged, 1000U);
}

TEST(MemoryAccesses, AnyNumberOfOtherElementsMayLieInBetween) {
  constexpr unsigned count = 2000;
  std::ostringstream text;
  text << buffers << "func %f(%i: u32)\nentry: ";
  for (unsigned k = 0; k < count; ++k) {
    text << "%i" << k << " = IAdd u32 %i " << k << "u\n";
    text << "%p" << k << " = AccessChain ptr<StorageBuffer, u32> %a 0 %i" << k << " 0\nStore %p" << k << " " << k
         << "u\n";
  }
  for (unsigned k = 0; k < count; ++k) text << "%x" << k << " = Load u32 %p" << k << "\nStore %p" << k << " %i\n";
  text << "Return\n";
  const Loaded in(text.str());
  optimize_accesses(in.function(), {Transformation::ForwardLoads, Transformation::DeadStores});
  EXPECT_EQ(count_of(in.function(), Op::Load), 0U);
  EXPECT_EQ(count_of(in.function(), Op::Store), count);
}

TEST(DemandTrees, AgreeWithPlainSets) {
  Loaded in(R"(
    %Row = TypeArray vec3<u32> 7u
    %Table = TypeArray %Row 5u
    func %f()
    entry:  Return
  )");
  const Type table = in.value("Table");
  using Path = std::array<Word, 3>;
  std::vector<Path> paths;
  for (Word i = 0; i < 5 * 7 * 3; ++i) paths.push_back({i / 21, i / 3 % 7, i % 3});

  DemandTrees trees(in.module);
  std::mt19937 random(1);
  std::vector<std::pair<Demand, std::set<Path>>> sets = {{Demand::Nothing, {}},
                                                         {Demand::All, {paths.begin(), paths.end()}}};
  for (unsigned step = 0; step < 500; ++step) {
    auto [demand, members] = sets[random() % sets.size()];
    if (step % 3 == 0) {
      const auto& other = sets[random() % sets.size()];
      demand = trees.unite(demand, other.first);
      members.insert(other.second.begin(), other.second.end());
    } else {
      const auto prefix = std::span<const Word>(paths[random() % paths.size()]).first(1 + random() % 3);
      const bool adds = random() % 2 == 0;
      demand = trees.with(demand, table, prefix, adds ? Demand::All : Demand::Nothing);
      for (const Path& path : paths) {
        if (!std::equal(prefix.begin(), prefix.end(), path.begin())) continue;
        members.erase(path);
        if (adds) members.insert(path);
      }
    }
    ASSERT_EQ(demand == Demand::Nothing, members.empty());
    for (const Path& path : paths) ASSERT_EQ(trees.at(demand, table, path) != Demand::Nothing, members.contains(path));
    sets.emplace_back(demand, members);
  }
}

TEST(Demands, FollowALongChainOfInsertsAroundALoop) {
  constexpr unsigned count = 4000;
  std::ostringstream text;
  text << "%Row = TypeArray u32 100000u\nfunc %f(%row: %Row, %c: bool) -> u32\nentry: Branch head\n";
  text << "head: %s0 = Phi %Row [entry: %row] [head: %s" << count << "]\n%sum0 = CopyObject u32 0u\n";
  for (unsigned k = 0; k < count; ++k) {
    // Only the even elements are read.
    text << "%x" << k << " = CompositeExtract u32 %s0 " << k / 2 * 2 << "\n";
    text << "%sum" << k + 1 << " = IAdd u32 %sum" << k << " %x" << k << "\n";
    text << "%s" << k + 1 << " = CompositeInsert %Row " << k << "u %s" << k << " " << k << "\n";
  }
  text << "BranchConditional %c head done, merge done, continue head\ndone: ReturnValue %sum" << count << "\n";
  const Loaded in(text.str());
  remove_dead_components(in.function(), {Transformation::DeadInserts});
  EXPECT_EQ(count_of(in.function(), Op::CompositeInsert), count / 2);
}

}  // namespace
}  // namespace hone
