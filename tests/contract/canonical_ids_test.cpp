// What --canonicalize-ids promises: ids follow from content, and an edit changes few of them.
#include <gtest/gtest.h>

#include <set>

#include "contract/spirv.h"

namespace hone::contract {
namespace {

const Options canonical = {.preset = Preset::None, .conversions = {"canonicalize-ids"}};

/// Multiplies by `length` constants in turn, of which `period` are different. `declarations` and `code` come first.
Spirv chain(int length, int period, const std::string& declarations = "", const std::string& code = "") {
  std::string constants;
  for (int i = 0; i < period; ++i) constants += " %c" + std::to_string(i) + " = OpConstant %uint " + std::to_string(i);
  std::string steps;
  for (int i = 0; i < length; ++i) {
    steps +=
        " %v" + std::to_string(i + 1) + " = OpIMul %uint %v" + std::to_string(i) + " %c" + std::to_string(i % period);
  }
  return Spirv::assembled(R"(
    OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
    OpDecorate %f LinkageAttributes "f" Export
    %uint = OpTypeInt 32 0 )" +
                          declarations + " %mapping = OpTypeFunction %uint %uint" + constants +
                          " %f = OpFunction %uint None %mapping %v0 = OpFunctionParameter %uint %entry = OpLabel " +
                          code + steps + " OpReturnValue %v" + std::to_string(length) + " OpFunctionEnd");
}

size_t count_equal_products(const Spirv& a, const Spirv& b) {
  std::set<std::pair<std::string, std::vector<std::string>>> products;
  for (const Instruction& product : a.all("OpIMul")) products.emplace(product.result, product.operands);
  size_t count = 0;
  for (const Instruction& product : b.all("OpIMul")) count += products.count({product.result, product.operands});
  return count;
}

TEST(CanonicalIds, DoNotDependOnTheIdsOfTheInput) {
  const Spirv named = chain(50, 50, "%real = OpTypeFloat 32");
  const Spirv numbered = chain(50, 50, "%9 = OpTypeFloat 32");
  ASSERT_NE(named.words(), numbered.words());
  EXPECT_EQ(named.optimized(canonical).words(), numbered.optimized(canonical).words());
}

TEST(CanonicalIds, SurviveAnEditAboveThem) {
  const Spirv before = chain(400, 400);
  const Spirv after = chain(400, 400, "%real = OpTypeFloat 32", "%extra = OpNot %uint %v0");
  EXPECT_EQ(count_equal_products(before, after), 0U);
  EXPECT_GT(count_equal_products(before.optimized(canonical), after.optimized(canonical)), 380U);
}

TEST(CanonicalIds, AreDistinctWhereAllTheCodeIsAlike) {
  const Spirv module = chain(3000, 1).optimized(canonical);
  EXPECT_EQ(module.count("OpIMul"), 3000U);
  EXPECT_LT(module.id_bound(), 25'000U);
}

}  // namespace
}  // namespace hone::contract
