#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "api/shaders.h"
#include "hone/hone.h"

namespace hone::testing {
namespace {

size_t count_in(const Result& result, const std::string& part) {
  EXPECT_TRUE(samples::is_valid_for_vulkan(result.words)) << result.error;
  const std::string text = samples::disassemble(result.words);
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

template <class T>
T data_at(const Result& result, size_t offset) {
  T value{};
  std::memcpy(&value, &result.constant_data.at(offset), sizeof value);
  return value;
}

TEST(Statistics, AreCollectedOnlyOnRequestAndChangeNothing) {
  const Result plain = Context().optimize(shader_with_tables());
  const Result counted = Context().optimize(shader_with_tables(), {.collect_statistics = true});
  EXPECT_TRUE(plain.statistics.empty());
  EXPECT_EQ(counted.words, plain.words);
  EXPECT_TRUE(std::ranges::is_sorted(counted.statistics, {}, &Statistic::name));
  EXPECT_EQ(std::ranges::count(counted.statistics, 0U, &Statistic::count), 0);
  const auto tables = std::ranges::find(counted.statistics, "large-constants", &Statistic::name);
  ASSERT_NE(tables, counted.statistics.end());
  EXPECT_EQ(tables->count, 2U);
}

TEST(Floats, StrictKeepsASumThatCanChangeTheSignOfZero) {
  EXPECT_EQ(count_in(Context().optimize(shader_with_float_sums()), "OpFAdd"), 1U);
  EXPECT_EQ(count_in(Context().optimize(shader_with_float_sums(), {.strict_float = true}), "OpFAdd"), 2U);
}

TEST(Floats, AreFusedOnlyOnRequestAndNeverWhenStrict) {
  const auto fused = [](const Options& options) {
    return count_in(Context().optimize(shader_with_float_sums(), options), " Fma ");
  };
  EXPECT_EQ(fused({}), 0U);
  EXPECT_EQ(fused({.fuse_multiply_add = true}), 1U);
  EXPECT_EQ(fused({.strict_float = true, .fuse_multiply_add = true}), 0U);
}

TEST(ConstantBuffer, HoldsTheTablesInTheLayoutThatIsReported) {
  const Result result =
      Context().optimize(shader_with_tables(), {.preset = Preset::None, .constant_buffer = DescriptorSlot{2, 5}});
  EXPECT_EQ(count_in(result, " Private %"), count_in(result, "OpTypePointer Private %"));
  EXPECT_EQ(count_in(result, "DescriptorSet 2"), 1U);
  EXPECT_EQ(count_in(result, "Binding 5"), 1U);
  EXPECT_EQ(count_in(result, "NonWritable"), 2U);

  ASSERT_EQ(result.constant_tables.size(), 2U);
  const auto fields = [](const ConstantTable& t) { return std::tuple(t.name, t.offset, t.size, t.stride); };
  EXPECT_EQ(fields(result.constant_tables[0]), fields({"weights", 0, 12, 4}));
  EXPECT_EQ(fields(result.constant_tables[1]), fields({"li\"ghts", 16, 96, 48}));
  ASSERT_EQ(result.constant_data.size(), 112U);
  EXPECT_EQ(data_at<float>(result, 8), 2.5F);
  EXPECT_EQ(data_at<uint32_t>(result, 16), 1U);
  EXPECT_EQ(data_at<float>(result, 16 + 16 + 4), 1.5F);
  EXPECT_EQ(data_at<uint32_t>(result, 16 + 48), 0U);
  EXPECT_EQ(data_at<float>(result, 16 + 48 + 32 + 8), 2.5F);
}

TEST(ConstantBuffer, IsMadeOnlyOnRequestAndOnlyForTables) {
  EXPECT_TRUE(Context().optimize(shader_with_tables()).constant_data.empty());
  const Result result = Context().optimize(shader_with_float_sums(), {.constant_buffer = DescriptorSlot{2, 5}});
  EXPECT_TRUE(result.constant_data.empty() && result.constant_tables.empty());
  EXPECT_EQ(count_in(result, "Binding 5"), 0U);
}

TEST(ConstantBuffer, RefusesASlotThatIsTakenEvenWithoutTables) {
  for (const samples::Binary& input : {shader_with_tables(), shader_with_float_sums()}) {
    const Result result = Context().optimize(input, {.constant_buffer = DescriptorSlot{0, 1}});
    EXPECT_TRUE(result.error.starts_with("set 0, binding 1 cannot hold the constants")) << result.error;
    EXPECT_TRUE(result.words.empty() && result.constant_data.empty());
    EXPECT_TRUE(Context().optimize(input, {.constant_buffer = DescriptorSlot{1, 1}}).ok());
  }
}

TEST(Tables, DoNotGrowInASecondRun) {
  const Result once = Context().optimize(shader_with_tables());
  const Result twice = Context().optimize(once.words);
  EXPECT_EQ(count_in(twice, "OpVariable"), count_in(once, "OpVariable"));
  EXPECT_EQ(twice.words.size(), once.words.size());
}

}  // namespace
}  // namespace hone::testing
