// Makes a GoogleTest test of each case in cases/*.test, named after its file and its sentence.
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "filetests/parser.h"
#include "filetests/runner.h"

namespace hone::filetests {
namespace {

namespace fs = std::filesystem;

class FileTest : public testing::Test {
 public:
  FileTest(std::string path, std::function<void()> body) : path_(std::move(path)), body_(std::move(body)) {}

  void TestBody() override {
    try {
      body_();
    } catch (const SyntaxError& error) {
      ADD_FAILURE_AT(path_.c_str(), error.line) << error.what();
    }
  }

 private:
  std::string path_;
  std::function<void()> body_;
};

std::string identifier(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return text;
}

void add_test(const fs::path& path, int line, const std::string& name, const std::function<void()>& body) {
  testing::RegisterTest(identifier(path.stem().string()).c_str(), identifier(name).c_str(), nullptr, nullptr,
                        path.string().c_str(), line, [=] { return new FileTest(path.string(), body); });
}

void run_case(const fs::path& path, const TestCase& test) {
  if (test.needs_current_tools && !HONE_CURRENT_TOOLS) GTEST_SKIP() << "This needs SPIRV-Tools 2026.4.";
  const std::string failure = find_failure(test);
  if (!failure.empty()) ADD_FAILURE_AT(path.string().c_str(), test.line) << failure;
}

std::vector<TestCase> cases_in(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return parse_test_file(text.str());
}

void add_file(const fs::path& path) {
  try {
    for (const TestCase& test : cases_in(path)) {
      add_test(path, test.line, test.name, [=] { run_case(path, test); });
    }
  } catch (const SyntaxError& error) {
    add_test(path, error.line, "the file can be read", [=] { throw SyntaxError(error); });
  }
}

TEST(Cases, EveryTransformationHasAFileInWhichItCountsItself) {
  for (const TransformationInfo& transformation : transformations()) {
    const fs::path path = fs::path(HONE_CASES) / (std::string(transformation.name) + ".test");
    const auto counts = [&](TestCase test) {
      test.options.collect_statistics = true;
      const Result result = optimize_with_hone(parse_module(test.input), test.options);
      return std::ranges::count(result.statistics, transformation.name, &Statistic::name) != 0;
    };
    EXPECT_TRUE(fs::exists(path) && std::ranges::any_of(cases_in(path), counts)) << path;
  }
}

}  // namespace
}  // namespace hone::filetests

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const std::filesystem::directory_iterator folder(HONE_CASES);
  // Every file counts, so that a misspelled suffix cannot hide one.
  for (const auto& path : std::set<std::filesystem::path>(begin(folder), end(folder))) hone::filetests::add_file(path);
  return RUN_ALL_TESTS();
}
