// A test for each rule, from the examples that examples.py has written. And what happens if rules undo each other.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <spirv-tools/libspirv.hpp>

#include "analysis/cache.h"
#include "check/check.h"
#include "core/loaded.h"
#include "hone/hone.h"
#include "passes/algebraic/rewriter.h"

namespace hone::algebra {

extern const RuleTable cyclic_rules;

namespace {

struct Examples {
  std::string rule;
  bool fuses = false;
  bool takes_liberties = false;
  std::vector<std::string> hits{};
  std::vector<std::string> misses{};
};

std::vector<Examples> read_examples() {
  std::vector<Examples> all;
  std::ifstream file(HONE_RULE_EXAMPLES);
  for (std::string heading; std::getline(file, heading);) {
    std::string text;
    for (std::string line; std::getline(file, line) && !line.empty();) text += line + '\n';
    const auto says = [&](const char* word) { return heading.find(word) != std::string::npos; };
    if (heading.starts_with("rule ")) {
      all.push_back({heading.substr(5, heading.find(' ', 5) - 5), says(" fuses"), says(" takes-liberties")});
    } else {
      (heading == "hit" ? all.back().hits : all.back().misses).push_back(text);
    }
  }
  return all;
}

void PrintTo(const Examples& examples, std::ostream* stream) { *stream << examples.rule; }

class EachRule : public testing::TestWithParam<Examples> {
 protected:
  static Result optimize(const std::string& text, bool strict_float = false) {
    return Context().optimize(words_of(text), {.preset = Preset::None,
                                               .transformations = {"algebraic"},
                                               .strict_float = strict_float,
                                               .fuse_multiply_add = GetParam().fuses,
                                               .collect_statistics = true});
  }

  static bool fired(const Result& result) {
    EXPECT_EQ(result.error, "");
    return std::ranges::count(result.statistics, "rule:" + GetParam().rule, &Statistic::name) != 0;
  }

  /// Returns whether there was anything to compare.
  static bool expect_same(const std::string& text, const Result& result) {
    spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
    tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
      ADD_FAILURE() << message << '\n' << text;
    });
    EXPECT_TRUE(tools.Validate(result.words));
    const check::Report report = check::compare(words_of(text), result.words);
    EXPECT_NE(report.verdict, check::Verdict::Differs) << report.message << '\n' << text;
    return report.verdict == check::Verdict::Same;
  }
};

TEST_P(EachRule, FiresAndKeepsTheResult) {
  constexpr unsigned enough = 3;
  unsigned compared = 0;
  for (const std::string& text : GetParam().hits) {
    const Result result = optimize(text);
    if (!fired(result) || !expect_same(text, result)) continue;
    EXPECT_EQ(fired(optimize(text, true)), !GetParam().takes_liberties) << "with strict floats:\n" << text;
    if (++compared == enough) break;
  }
  EXPECT_GT(compared, 0U) << (GetParam().hits.empty() ? "no example meets the condition" : GetParam().hits.front());
  for (const std::string& text : GetParam().misses) expect_same(text, optimize(text));
}

INSTANTIATE_TEST_SUITE_P(Rules, EachRule, testing::ValuesIn(read_examples()), testing::PrintToStringParamName());

TEST(Rewriter, EndsAndNamesTheRulesOfACycle) {
  const Loaded in(R"(
    func %f(%x: i32) -> i32
    entry:  %r = SNegate i32 %x
            ReturnValue %r
  )");
  Rewriter rewriter(in.function(), dominance(in.function()), {}, cyclic_rules);
  const auto rewrite = [&] {
    for (Value value = in.value("r"); value; value = rewriter.next_pending()) rewriter.apply(value);
  };
  if (checked_build) {
    EXPECT_THAT(rewrite,
                testing::ThrowsMessage<InternalError>(testing::EndsWith(": rule:to_difference rule:to_negation")));
  } else {
    EXPECT_NO_THROW(rewrite());
  }
}

}  // namespace
}  // namespace hone::algebra
