#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <thread>

#include "api/scarce_memory.h"
#include "hone/hone.h"
#include "samples/samples.h"

namespace hone::testing {
namespace {

using samples::Binary;

Binary optimized(const Binary& input, const Options& options = {}) {
  const Result result = Context().optimize(input, options);
  EXPECT_EQ(result.error, "");
  return result.words;
}

::testing::AssertionResult is_refusal(const Result& result) {
  const bool one_line = result.error.find('\n') == std::string::npos;
  return ::testing::AssertionResult(!result.ok() && result.words.empty() && one_line) << result.error;
}

TEST(Api, OptimizesByDefault) {
  const Binary input = samples::example_shader();
  const Result result = Context().optimize(input);
  ASSERT_TRUE(result.ok()) << result.error;
  EXPECT_TRUE(result.warnings.empty());
  EXPECT_TRUE(samples::is_valid_for_vulkan(result.words));
  EXPECT_LT(result.words.size(), input.size());
  EXPECT_EQ(samples::disassemble(result.words).find("OpFunctionCall"), std::string::npos);
}

TEST(Api, ChangesNothingWhenNothingIsPermitted) {
  EXPECT_EQ(optimized(samples::example_shader(), {.preset = Preset::None}), samples::example_shader());
}

TEST(Api, NamesEachTransformationOnce) {
  std::set<std::string_view> names;
  for (const TransformationInfo& transformation : transformations()) {
    EXPECT_TRUE(names.insert(transformation.name).second) << transformation.name;
    EXPECT_NE(transformation.summary, "") << transformation.name;
  }
}

TEST(Api, EachTransformationAloneGivesAValidModule) {
  for (const TransformationInfo& transformation : transformations()) {
    const Options options{.preset = Preset::None, .transformations = {std::string(transformation.name)}};
    EXPECT_TRUE(samples::is_valid_for_vulkan(optimized(samples::example_shader(), options))) << transformation.name;
  }
}

TEST(Api, ThePresetIsItsTransformationsInAnyOrder) {
  Options options{.preset = Preset::None};
  for (const TransformationInfo& transformation : transformations()) {
    if (transformation.in_performance_preset) options.transformations.emplace_back(transformation.name);
  }
  std::ranges::reverse(options.transformations);
  EXPECT_EQ(optimized(samples::example_shader(), options), optimized(samples::example_shader()));
}

TEST(Api, RefusesAnUnknownTransformationByName) {
  const Result result = Context().optimize(samples::fragment_shader(), {.transformations = {"polish"}});
  EXPECT_TRUE(is_refusal(result));
  EXPECT_NE(result.error.find("polish"), std::string::npos);
}

TEST(Api, RefusesAModuleThatIsCutShortAnywhere) {
  const Binary input = samples::shader_with_unused_interface();
  Context context;
  for (auto end = input.begin(); end != input.end(); ++end) {
    EXPECT_TRUE(is_refusal(context.optimize(Binary(input.begin(), end)))) << end - input.begin() << " words";
  }
}

TEST(Api, RefusesBadHeadersAndIds) {
  const auto with_word = [](size_t index, uint32_t word) {
    Binary binary = samples::fragment_shader();
    binary[index] = word;
    return binary;
  };
  EXPECT_TRUE(is_refusal(Context().optimize(with_word(0, 0x464C457F)))) << "magic number";
  EXPECT_TRUE(is_refusal(Context().optimize(with_word(3, 2)))) << "ids past the bound";
  EXPECT_TRUE(is_refusal(Context().optimize(with_word(5, 17)))) << "an instruction of no words";
  EXPECT_TRUE(is_refusal(Context().optimize(samples::fragment_shader("", "", "OpStore %out %undefined"))));
}

TEST(Api, ReturnsAModuleWithANewerOpcodeUnchanged) {
  const Result result = Context().optimize(samples::shader_from_the_future());
  EXPECT_EQ(result.words, samples::shader_from_the_future());
  ASSERT_EQ(result.warnings.size(), 1);
  EXPECT_NE(result.warnings[0].find("65000"), std::string::npos);
}

TEST(Api, KeepsToTheLimitOnIdsOrFails) {
  constexpr size_t id_bound = 3;
  const Binary input = samples::example_shader();
  const uint32_t tight = optimized(input, {.transformations = {"compact-ids"}}).at(id_bound);
  EXPECT_EQ(optimized(input, {.max_id_bound = tight}).at(id_bound), tight);
  EXPECT_TRUE(is_refusal(Context().optimize(input, {.max_id_bound = tight - 1})));
}

TEST(Api, ReportsStepsWithoutChangingTheResult) {
  for (const bool print_steps : {false, true}) {
    std::vector<size_t> sizes;
    bool has_text = false;
    const auto on_step = [&](const Step& step) {
      EXPECT_NE(step.name, "");
      sizes.push_back(step.instructions);
      has_text |= !step.text.empty();
    };
    EXPECT_EQ(optimized(samples::example_shader(), {.on_step = on_step, .print_steps = print_steps}),
              optimized(samples::example_shader()));
    ASSERT_GE(sizes.size(), 2);
    EXPECT_LT(sizes.back(), sizes.front());
    EXPECT_EQ(has_text, print_steps);
  }
}

TEST(Context, RemembersNothingOfEarlierRuns) {
  const Binary large = samples::example_shader();
  const Binary small = samples::shader_with_unused_interface();
  const Binary cut(large.begin(), large.end() - 100);
  const std::vector<Binary> inputs = {large, small, cut, large, samples::shader_from_the_future(), small, large};
  Context reused;
  for (const Options& options : {Options{.transformations = {"strip-debug"}, .preserve_bindings = true}, Options{}}) {
    for (const Binary& input : inputs) {
      const Result again = reused.optimize(input, options);
      const Result fresh = Context().optimize(input, options);
      EXPECT_EQ(again.words, fresh.words);
      EXPECT_EQ(again.error, fresh.error);
      EXPECT_EQ(again.warnings, fresh.warnings);
    }
  }
}

TEST(Context, CanBeMoved) {
  const Binary input = samples::example_shader();
  Context first;
  const Binary expected = first.optimize(input).words;
  Context second = std::move(first);
  EXPECT_EQ(second.optimize(input).words, expected);
  first = std::move(second);
  EXPECT_EQ(first.optimize(input).words, expected);
}

TEST(Context, SeparateOnesWorkOnSeparateThreads) {
  const Binary inputs[] = {samples::example_shader(), samples::shader_with_unused_interface()};
  const Binary expected[] = {optimized(inputs[0]), optimized(inputs[1])};
  std::vector<std::jthread> threads(4);
  for (size_t id = 0; id < threads.size(); ++id) {
    threads[id] = std::jthread([&, id] {
      Context context;
      for (size_t run = id; run < id + 20; ++run) EXPECT_EQ(context.optimize(inputs[run % 2]).words, expected[run % 2]);
    });
  }
}

TEST(Context, ReportsLackOfMemoryAndRecovers) {
  const Binary input = samples::example_shader();
  const Binary expected = optimized(input);
  size_t failures = 0;
  for (size_t allocations = 0;; allocations += 1 + allocations / 16) {
    Context context;
    const Result result = [&] {
      const ScarceMemory scarce(allocations);
      return context.optimize(input);
    }();
    if (result.ok()) {
      EXPECT_EQ(result.words, expected);
      break;
    }
    failures += 1;
    EXPECT_EQ(result.error, "out of memory");
    EXPECT_EQ(context.optimize(input).words, expected) << "after " << allocations << " allocations";
  }
  EXPECT_GT(failures, 0);
}

/// A walk that recursed on the input would overflow this stack, and so kill the test.
void expect_success_on_small_stack(const Binary& input) {
  struct Call {
    const Binary* input;
    Result result;
  } call{&input, {}};
  const auto run = [](void* argument) -> void* {
    Call& that = *static_cast<Call*>(argument);
    that.result = Context().optimize(*that.input);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, size_t{256} * 1024), 0);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &call), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_EQ(call.result.error, "");
  EXPECT_FALSE(call.result.words.empty());
}

/// `pattern` for each of `count` numbers, with the number in place of '#' and the next one in place of '+'.
std::string repeat(int count, std::string_view pattern) {
  std::ostringstream text;
  for (int number = 0; number < count; ++number) {
    for (const char c : pattern) {
      c == '#' ? text << number : c == '+' ? text << number + 1 : text << c;
    }
    text << '\n';
  }
  return text.str();
}

constexpr const char* unknowns = R"(
  %bool = OpTypeBool
  %condition = OpSpecConstantTrue %bool
  %value0 = OpSpecConstant %float 1
  %local_pointer = OpTypePointer Function %float
)";

TEST(SmallStack, HoldsARealShader) { expect_success_on_small_stack(samples::example_shader()); }

TEST(SmallStack, HoldsALongChainOfValues) {
  const std::string body = repeat(20000, "%value+ = OpFMul %float %value# %value#") + "OpStore %out %value20000";
  expect_success_on_small_stack(samples::fragment_shader("", unknowns, body));
}

TEST(SmallStack, HoldsAVariableThatLivesThroughManyBranches) {
  const std::string branches = repeat(5000, R"(
    OpSelectionMerge %merge# None
    OpBranchConditional %condition %then# %merge#
    %then# = OpLabel
    %old# = OpLoad %float %local
    %new# = OpFMul %float %old# %old#
    OpStore %local %new#
    OpBranch %merge#
    %merge# = OpLabel)");
  const std::string body = "%local = OpVariable %local_pointer Function OpStore %local %value0" + branches +
                           "%last = OpLoad %float %local OpStore %out %last";
  expect_success_on_small_stack(samples::fragment_shader("", unknowns, body));
}

TEST(SmallStack, HoldsTheDeepestNesting) {
  constexpr int depth = 1023;  // SPIR-V's limit
  std::ostringstream body;
  body << repeat(depth, "OpSelectionMerge %merge# None OpBranchConditional %condition %then# %merge# %then# = OpLabel");
  body << "OpStore %out %value0\n";
  for (int level = depth - 1; level >= 0; --level) {
    body << "OpBranch %merge" << level << " %merge" << level << " = OpLabel\n";
  }
  expect_success_on_small_stack(samples::fragment_shader("", unknowns, body.str()));
}

TEST(SmallStack, HoldsALongChainOfCalls) {
  const std::string callees = repeat(5000, R"(
    %callee# = OpFunction %void None %action
    %start# = OpLabel
    %call# = OpFunctionCall %void %callee+
    OpReturn
    OpFunctionEnd)");
  const std::string last = R"(
    %callee5000 = OpFunction %void None %action
    %start = OpLabel
    OpStore %out %value0
    OpReturn
    OpFunctionEnd)";
  expect_success_on_small_stack(
      samples::fragment_shader("", unknowns + callees + last, "%call = OpFunctionCall %void %callee0"));
}

}  // namespace
}  // namespace hone::testing
