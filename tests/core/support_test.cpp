#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "support/enum_set.h"
#include "support/hash_table.h"

namespace hone {
namespace {

TEST(Arena, HandsAReleasedBlockOutAgainForItsSizeOnly) {
  Arena arena;
  void* const block = arena.allocate(100);
  arena.release(block, 100);
  EXPECT_NE(arena.allocate(129), block);
  EXPECT_EQ(arena.allocate(65), block);
  EXPECT_NE(arena.allocate(65), block);
}

TEST(Arena, ReusesItsMemoryAfterAReset) {
  Arena arena;
  void* const small = arena.allocate(16);
  void* const large = arena.allocate(5'000'000);
  arena.reset();
  EXPECT_EQ(arena.allocate(16), small);
  EXPECT_EQ(arena.allocate(5'000'000), large);
}

TEST(Vector, KeepsItsElementsAsItGrows) {
  Arena arena;
  Vector<int> numbers(arena);
  for (int i = 0; i < 1000; ++i) numbers.push_back(i);
  numbers.erase_if([](int number) { return number % 2 != 0; });
  ASSERT_EQ(numbers.size(), 500U);
  EXPECT_EQ(std::accumulate(numbers.begin(), numbers.end(), 0), 249500);
  EXPECT_EQ(*reversed(numbers).begin(), 998);
}

TEST(HashTable, FindsEveryEntryAfterGrowingAndDespiteCollisions) {
  Arena arena;
  HashTable<uint32_t> table(arena, 0);
  const auto slot = [&](uint32_t key) -> uint32_t& {
    return table.find(mix_hash(0, key / 3), [&](uint32_t other) { return other == key; });
  };
  for (uint32_t key = 1; key <= 3000; ++key) {
    uint32_t& entry = slot(key);
    ASSERT_EQ(entry, 0U);
    entry = key;
  }
  for (uint32_t key = 1; key <= 3000; ++key) ASSERT_EQ(slot(key), key);
  // Looking without filling in must not clog the table.
  for (uint32_t key = 3001; key <= 50000; ++key) ASSERT_EQ(slot(key), 0U);
}

TEST(EnumSet, HasTheSetOperations) {
  enum class Colour : uint8_t { Red, Green, Blue };
  using Colours = EnumSet<Colour>;
  const Colours warm = {Colour::Red, Colour::Green};
  const Colours cold = {Colour::Green, Colour::Blue};
  EXPECT_EQ(warm & cold, Colours{Colour::Green});
  EXPECT_EQ(warm - cold, Colours{Colour::Red});
  EXPECT_TRUE((warm | cold).has(Colour::Blue));
  EXPECT_FALSE(warm.has_any({Colour::Blue}));
}

}  // namespace
}  // namespace hone
