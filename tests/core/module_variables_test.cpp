#include "analysis/module_variables.h"

#include <gtest/gtest.h>

#include "core/loaded.h"
#include "hone/hone.h"

namespace hone {
namespace {

constexpr const char* grid_module = R"(
  %Row = TypeArray u32 2u
  %Grid = TypeArray %Row 2u
  %grid = Variable ptr<Private, %Grid>
  func %sink(%p: ptr<Function, u32>)
  entry:  Return
  func %f(%i: u32) -> u32
  entry:  %passed = Variable ptr<Function, u32>
          %row = AccessChain ptr<Private, %Row> %grid 1
          %cell = AccessChain ptr<Private, u32> %row %i
          Store %cell %i
          %all = Load %Row %row
          %r = CompositeExtract u32 %all 0
          %1 = FunctionCall void %sink %passed
          ReturnValue %r
)";

TEST(ModuleVariables, GivesEachAccessItsWholePath) {
  Loaded loaded(grid_module);
  ModuleVariables variables(loaded.module);
  ASSERT_TRUE(variables.refresh());
  const SurveyedVariable& grid = *variables.variable_of(loaded.value("cell"));
  EXPECT_EQ(grid.value, loaded.value("grid"));
  EXPECT_TRUE(grid.is_read && grid.is_written && grid.is_dynamic && !grid.escapes);
  EXPECT_TRUE(variables.variable_of(loaded.value("passed"))->escapes);

  std::vector<std::pair<VariableAccess::Kind, size_t>> found;
  variables.for_each_access(
      grid, [&](const VariableAccess& access) { found.emplace_back(access.kind, variables.path(access).size()); });
  using enum VariableAccess::Kind;
  EXPECT_EQ(found, (decltype(found){{Chain, 1}, {Chain, 2}, {Write, 2}, {Read, 1}}));
  ASSERT_EQ(variables.loaded_uses().size(), 1U);
  EXPECT_EQ(variables.loaded_uses()[0].user, loaded.value("r"));
}

TEST(ModuleVariables, WalksAgainOnlyAfterAnEdit) {
  Loaded loaded(grid_module);
  ModuleVariables variables(loaded.module);
  EXPECT_EQ(variables.walks(), 0U);
  variables.refresh();
  const uint32_t once = variables.walks();
  variables.refresh();
  EXPECT_EQ(variables.walks(), once);
  loaded.function().erase(loaded.module[loaded.value("cell")].next());
  variables.refresh();
  EXPECT_EQ(variables.walks(), 2 * once);
  EXPECT_FALSE(variables.variable_of(loaded.value("grid"))->is_written);
}

TEST(ModuleVariables, CostsNoWalkWithoutVariables) {
  Loaded loaded("func %f(%i: u32) -> u32\nentry: ReturnValue %i");
  ModuleVariables variables(loaded.module);
  EXPECT_FALSE(variables.refresh());
  EXPECT_EQ(variables.walks(), 0U);
}

TEST(ModuleVariables, AnIllTypedChainLetsItsVariableEscape) {
  Loaded loaded(R"(
    %Pair = TypeStruct u32 u32
    func %f(%i: u32)
    entry:  %pair = Variable ptr<Function, %Pair>
            %p = AccessChain ptr<Function, u32> %pair %i
            Return
  )");
  ModuleVariables variables(loaded.module);
  EXPECT_FALSE(variables.refresh());
  EXPECT_TRUE(variables.variable_of(loaded.value("pair"))->escapes);
}

TEST(ModuleVariables, AnIndexOfMoreThan64BitsLetsItsVariableEscape) {
  Loaded loaded(R"(
    %Row = TypeArray u32 2u
    %Wide = TypeInt 128 0
    func %f(%i: %Wide)
    entry:  %row = Variable ptr<Function, %Row>
            %p = AccessChain ptr<Function, u32> %row %i
            Return
  )");
  ModuleVariables variables(loaded.module);
  variables.refresh();
  EXPECT_TRUE(variables.variable_of(loaded.value("row"))->escapes);
}

TEST(VariablePasses, DoNotMakeALongConstantAgainForEachVariable) {
  constexpr unsigned length = 30000;
  constexpr unsigned count = 300;
  std::string text = "%Row = TypeArray u32 " + std::to_string(length) + "u\n%ones = ConstantComposite %Row";
  for (unsigned i = 0; i < length; ++i) text += " 1u";
  std::string body;
  for (unsigned i = 0; i < count; ++i) {
    const std::string n = std::to_string(i);
    text += "\n%a" + n + " = Variable ptr<Private, %Row> %ones";
    body += "%p" + n + " = AccessChain ptr<Private, u32> %a" + n + " " + std::to_string(length - 2 - i) + "\n";
    body += "%x" + n + " = Load u32 %p" + n + "\n";
  }
  const std::vector<Word> input = words_of(text + "\nfunc %f()\nentry: " + body + "Return");
  const Result result =
      Context().optimize(input, {.preset = Preset::None, .transformations = {"shrink-vec-array-vars"}});
  ASSERT_TRUE(result.ok()) << result.error;
  EXPECT_LT(result.words.size(), length * count / 4);
}

TEST(VariablePasses, MoveNoTableThatNestsTooDeeplyEvenOnTopOfAnother) {
  std::string text = "%T0 = TypeArray u32 1u\n";
  for (unsigned i = 1; i <= 40; ++i)
    text += "%T" + std::to_string(i) + " = TypeArray %T" + std::to_string(i - 1) + " 1u\n";
  const std::vector<Word> input = words_of(text + R"(
    %low = Variable ptr<Private, %T20> %T20(null)
    %high = Variable ptr<Private, %T40> %T40(null)
    func %f(%i: u32)
    entry:  %p = AccessChain ptr<Private, %T19> %low %i
            %q = AccessChain ptr<Private, %T39> %high %i
            %x = Load %T19 %p
            %y = Load %T39 %q
            Return
  )");
  const Result result = Context().optimize(input, {.preset = Preset::None, .constant_buffer = DescriptorSlot{}});
  ASSERT_TRUE(result.ok()) << result.error;
  EXPECT_EQ(result.constant_tables.size(), 1U);
}

TEST(VariablePasses, SpendNothingOnElementsThatTheCodeDoesNotName) {
  const std::vector<Word> input = words_of(R"(
    %Row = TypeArray vec4<u32> 100000u
    %Grid = TypeArray %Row 100000u
    func %f(%i: u32) -> u32
    entry:  %a = Variable ptr<Function, %Grid> %Grid(null)
            %b = Variable ptr<Function, %Grid>
            %p = AccessChain ptr<Function, u32> %a 99998 %i 2
            Store %p 7u
            CopyMemory %b %a
            %q = AccessChain ptr<Function, u32> %b %i 99998 2
            %r = Load u32 %q
            ReturnValue %r
  )");
  for (const char* name :
       {"eliminate-write-only-variables", "split-array-vars", "shrink-vec-array-vars", "large-constants"}) {
    const Result result = Context().optimize(input, {.preset = Preset::None, .transformations = {name}});
    ASSERT_TRUE(result.ok()) << result.error;
    EXPECT_LT(result.words.size(), 2 * input.size()) << name;
  }
}

}  // namespace
}  // namespace hone
