#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>

#include "api/scarce_memory.h"
#include "api/shaders.h"
#include "hone/hone.h"
#include "hone/hone_c.h"

namespace hone::testing {
namespace {

using samples::Binary;
using ::testing::HasSubstr;
using OwnedOptions = std::unique_ptr<hone_options, decltype(&hone_options_destroy)>;
using OwnedResult = std::unique_ptr<hone_result, decltype(&hone_result_destroy)>;

OwnedOptions c_options(const std::vector<const char*>& flags) {
  OwnedOptions options(hone_options_create(), hone_options_destroy);
  for (const char* flag : flags) EXPECT_STREQ(hone_options_add_flag(options.get(), flag), nullptr);
  return options;
}

OwnedResult c_optimize(const Binary& input, const hone_options* options, hone_context* context = nullptr) {
  return {hone_optimize(context, input.data(), input.size(), options), hone_result_destroy};
}

template <class Item>
std::vector<Item> array_of(const Item* (*get)(const hone_result*, size_t*), const OwnedResult& result) {
  size_t count = 99;
  const Item* const items = get(result.get(), &count);
  return {items, items + count};
}

Binary words_of(const OwnedResult& result) { return array_of(hone_result_words, result); }

TEST(CApi, HasTheVersionOfTheLibrary) { EXPECT_EQ(hone_version(), version()); }

TEST(CApi, OptimizesAsTheCppApiDoesWithOrWithoutContextAndOptions) {
  const Binary input = samples::example_shader();
  const Binary expected = Context().optimize(input).words;
  ASSERT_LT(expected.size(), input.size());
  hone_context* const context = hone_context_create();
  const OwnedResult first = c_optimize(input, c_options({"-O"}).get(), context);
  const OwnedResult second = c_optimize(input, nullptr, context);
  hone_context_destroy(context);

  EXPECT_STREQ(hone_result_error(first.get()), nullptr);
  EXPECT_EQ(words_of(first), expected);
  EXPECT_EQ(words_of(second), expected);
  EXPECT_EQ(words_of(c_optimize(input, nullptr)), expected);
}

TEST(CApi, RefusesAFlagAndKeepsTheOptions) {
  const OwnedOptions options = c_options({});
  EXPECT_THAT(hone_options_add_flag(options.get(), "--no-such-pass"), HasSubstr("no-such-pass"));
  EXPECT_THAT(hone_options_add_flag(options.get(), "--max-id-bound=5"), HasSubstr("at least"));
  EXPECT_STRNE(hone_options_add_flag(options.get(), nullptr), nullptr);
  EXPECT_EQ(words_of(c_optimize(samples::example_shader(), options.get())), samples::example_shader());
}

TEST(CApi, ReportsErrorsAndWarnings) {
  for (const Binary& input : {Binary{}, Binary{1, 2, 3, 4, 5}}) {
    const OwnedResult result = c_optimize(input, nullptr);
    EXPECT_EQ(hone_result_error(result.get()), Context().optimize(input).error);
    EXPECT_EQ(words_of(result), Binary{});
  }
  const OwnedResult result = c_optimize(samples::shader_from_the_future(), nullptr);
  EXPECT_THAT(hone_result_warning(result.get(), 0), HasSubstr("unchanged"));
  EXPECT_STREQ(hone_result_warning(result.get(), 1), nullptr);
}

TEST(CApi, GivesConstantDataAndStatistics) {
  const OwnedResult result = c_optimize(shader_with_tables(), c_options({"--large-constants=2:5", "--stats"}).get());
  const Result expected =
      Context().optimize(shader_with_tables(),
                         {.preset = Preset::None, .collect_statistics = true, .constant_buffer = DescriptorSlot{2, 5}});
  EXPECT_EQ(array_of(hone_result_constant_data, result), expected.constant_data);

  const hone_constant_table* const table = hone_result_constant_table(result.get(), 1);
  ASSERT_NE(table, nullptr);
  EXPECT_EQ(table->name, expected.constant_tables[1].name);
  EXPECT_EQ((std::array{table->offset, table->size, table->stride}), (std::array{16U, 96U, 48U}));
  EXPECT_EQ(hone_result_constant_table(result.get(), 2), nullptr);

  const hone_statistic* const statistic = hone_result_statistic(result.get(), 0);
  ASSERT_NE(statistic, nullptr);
  EXPECT_EQ(statistic->name, expected.statistics[0].name);
  EXPECT_EQ(statistic->count, expected.statistics[0].count);
  EXPECT_EQ(hone_result_statistic(result.get(), expected.statistics.size()), nullptr);
}

Binary shader_with_array_of_samplers() {
  return samples::fragment_shader(R"(
    OpName %samplers "samplers"
    OpDecorate %samplers DescriptorSet 3
    OpDecorate %samplers Binding 4
  )",
                                  R"(
    %one = OpConstant %uint 1
    %two = OpConstant %uint 2
    %sampler = OpTypeSampler
    %array = OpTypeArray %sampler %two
    %array_pointer = OpTypePointer UniformConstant %array
    %sampler_pointer = OpTypePointer UniformConstant %sampler
    %samplers = OpVariable %array_pointer UniformConstant
  )",
                                  R"(
    %second = OpAccessChain %sampler_pointer %samplers %one
    %loaded = OpLoad %sampler %second
  )");
}

TEST(CApi, GivesTheInterfaceMap) {
  const OwnedResult result =
      c_optimize(shader_with_array_of_samplers(), c_options({"--descriptor-scalar-replacement"}).get());
  const hone_interface_entry* last = nullptr;
  for (size_t i = 0; const auto* entry = hone_result_interface_entry(result.get(), i); ++i) last = entry;
  ASSERT_NE(last, nullptr);
  EXPECT_STREQ(last->conversion, "descriptor-scalar-replacement");
  EXPECT_EQ(last->kind, HONE_INTERFACE_RESOURCE);
  EXPECT_EQ(Binary(last->path, last->path + last->path_length), Binary{1});
  EXPECT_EQ((std::array{last->from->set, last->from->binding, last->to->set, last->to->binding}),
            (std::array{3U, 4U, 3U, 5U}));
  EXPECT_EQ(last->to->location, HONE_ABSENT);
}

TEST(CApi, GivesTheNamesAndStridesOfEachEntryInTheMap) {
  const OwnedResult result = c_optimize(shader_with_struct_of_samplers(), c_options({"--lower-samplers"}).get());
  const hone_interface_entry* const maps = hone_result_interface_entry(result.get(), 0);
  const hone_interface_entry* const gains = hone_result_interface_entry(result.get(), 1);
  ASSERT_NE(gains, nullptr);
  EXPECT_EQ(hone_result_interface_entry(result.get(), 2), nullptr);

  EXPECT_STREQ(maps->from->name, "lights[].maps");
  EXPECT_STREQ(maps->to->name, "lights.maps");
  EXPECT_STREQ(maps->entry_point, "");
  EXPECT_EQ(Binary(maps->path, maps->path + maps->path_length), (Binary{HONE_EVERY_ELEMENT, 0, HONE_EVERY_ELEMENT}));
  EXPECT_EQ(Binary(maps->strides, maps->strides + maps->stride_count), (Binary{3, 1}));
  EXPECT_EQ(maps->count, 6U);
  EXPECT_EQ(gains->kind, HONE_INTERFACE_DATA);
  EXPECT_EQ(Binary(gains->strides, gains->strides + gains->stride_count), Binary{4});
}

TEST(CApi, GivesTheLiveInputs) {
  const Binary input = samples::assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %read %unread
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %read Location 7
    OpDecorate %unread Location 2
    %void = OpTypeVoid
    %float = OpTypeFloat 32
    %action = OpTypeFunction %void
    %pointer = OpTypePointer Input %float
    %read = OpVariable %pointer Input
    %unread = OpVariable %pointer Input
    %main = OpFunction %void None %action
    %entry = OpLabel
    %value = OpLoad %float %read
    OpReturn
    OpFunctionEnd
  )");
  const OwnedResult result = c_optimize(input, c_options({"--analyze-live-input"}).get());
  const LiveInputs expected =
      Context().optimize(input, {.preset = Preset::None, .conversions = {"analyze-live-input"}}).live_inputs;
  EXPECT_EQ(array_of(hone_result_live_locations, result), Binary{7});
  EXPECT_EQ(array_of(hone_result_live_built_ins, result), expected.built_ins);
}

TEST(CApi, LetsNoExceptionOutWhereverMemoryEnds) {
  const Binary input = shader_with_tables();
  const char* const flag = "--large-constants=2:5";
  const Binary expected = words_of(c_optimize(input, c_options({flag}).get()));
  size_t allocations = 0;
  for (;; ++allocations) {
    const char* refusal = nullptr;
    const OwnedResult result = [&] {
      const ScarceMemory scarce(allocations);
      const OwnedOptions options(hone_options_create(), hone_options_destroy);
      refusal = hone_options_add_flag(options.get(), flag);
      return c_optimize(input, options.get());
    }();
    if (!hone_result_error(result.get())) {
      EXPECT_STREQ(refusal, nullptr);
      EXPECT_EQ(words_of(result), expected);
      break;
    }
    ASSERT_STREQ(hone_result_error(result.get()), "out of memory");
    ASSERT_EQ(words_of(result), Binary{});
    ASSERT_STREQ(hone_result_warning(result.get(), 0), nullptr);
  }
  EXPECT_GT(allocations, 3);
}

}  // namespace
}  // namespace hone::testing
