#include "filetests/test_file.h"

#include <algorithm>
#include <set>
#include <span>
#include <sstream>

#include "filetests/tokens.h"

namespace hone::filetests {
namespace {

/// A line that starts in the first column, and the indented lines under it.
struct Directive {
  int line = 0;
  std::string name;
  std::string argument;
  Source code{};

  [[noreturn]] void fail(const std::string& message) const { throw SyntaxError(line, message); }
};

std::vector<Directive> split_directives(const Source& source) {
  std::vector<Directive> directives;
  for (const SourceLine& line : source) {
    const std::string& text = line.text;
    if (text.starts_with(' ')) {
      if (directives.empty()) throw SyntaxError(line.number, "code comes before the first test");
      directives.back().code.push_back(line);
      continue;
    }
    const size_t colon = text.find(':');
    if (colon == std::string::npos)
      throw SyntaxError(line.number, "'" + text + "' is neither a directive nor indented");
    const size_t argument = std::min(text.size(), text.find_first_not_of(' ', colon + 1));
    directives.push_back({line.number, text.substr(0, colon), text.substr(argument)});
  }
  return directives;
}

Options parse_options(const Directive& run) {
  Options options{.preset = Preset::None};
  std::istringstream words(run.argument);
  for (std::string word; words >> word;) {
    if (word == "--preserve-bindings") {
      options.preserve_bindings = true;
    } else if (word == "--preserve-interface") {
      options.preserve_interface = true;
    } else if (word == "--preserve-spec-constants") {
      options.preserve_spec_constants = true;
    } else if (const auto refusal = add_flag(options, word.starts_with('-') ? word : "--" + word)) {
      run.fail("there is no transformation or option '" + word + "': " + *refusal);
    }
  }
  if (options.preset == Preset::None && options.transformations.empty() && options.conversions.empty())
    run.fail("there is nothing to run");
  return options;
}

bool starts_function(const SourceLine& line) { return Tokens(line).peek() == "func"; }

/// Fills in what an expectation may leave to the input: all but the last body, or the declarations.
Source complete_expectation(const Source& input, const Source& expectation) {
  const Tokens first(expectation.front());
  Source whole;
  if (first.peek(1) == ":") {
    whole.assign(input.begin(), std::find_if(input.rbegin(), input.rend(), starts_function).base());
  }
  for (const SourceLine& line : expectation) {
    if (Tokens(line).peek() == "...") {
      whole.insert(whole.end(), input.begin(), std::ranges::find_if(input, starts_function));
    } else {
      whole.push_back(line);
    }
  }
  return whole;
}

void apply(const Directive& directive, TestCase& test) {
  bool takes_code = false;
  if (directive.name == "test") {
    if (directive.argument.empty()) directive.fail("a test needs a name");
    test.name = directive.argument;
    test.line = directive.line;
  } else if (directive.name == "needs") {
    if (directive.argument != "current tools") directive.fail("a test can only need 'current tools'");
    test.needs_current_tools = true;
  } else if (directive.name == "cannot run") {
    if (directive.argument.empty()) directive.fail("say why the test cannot run");
    test.may_lack_verdict = true;
  } else if (directive.name == "differs") {
    if (directive.argument.empty()) directive.fail("say why the output may behave differently");
    test.may_differ = true;
  } else if (directive.name == "illegal") {
    if (directive.argument.empty()) directive.fail("say why the input is not valid for Vulkan");
    test.is_illegal = true;
  } else if (directive.name == "error") {
    if (test.input.empty()) directive.fail("'run:' comes before 'error:'");
    if (directive.argument.empty()) directive.fail("give a part of the error's text");
    test.error = directive.argument;
    test.expected = test.input;
  } else if (directive.name == "run") {
    test.options = parse_options(directive);
    test.input = directive.code;
    takes_code = true;
  } else if (directive.name == "expect") {
    if (test.input.empty()) directive.fail("'run:' comes before 'expect:'");
    if (!directive.argument.empty() && directive.argument != "unchanged") directive.fail("expect code, or 'unchanged'");
    takes_code = test.expects_change = directive.argument.empty();
    test.expected = directive.code.empty() ? test.input : complete_expectation(test.input, directive.code);
  } else {
    directive.fail("there is no directive '" + directive.name + ":'");
  }
  if (takes_code == directive.code.empty()) {
    directive.fail("'" + directive.name + (takes_code ? ":' needs code" : ":' takes no code"));
  }
}

TestCase parse_case(std::span<const Directive> directives) {
  TestCase test;
  std::set<std::string> seen;
  for (const Directive& directive : directives) {
    apply(directive, test);
    if (test.name.empty()) directive.fail("a case starts with 'test:'");
    if (!seen.insert(directive.name).second) directive.fail("a case has one '" + directive.name + ":'");
  }
  if (test.expected.empty()) directives.front().fail("the case has no 'expect:'");
  return test;
}

}  // namespace

std::vector<TestCase> parse_test_file(std::string_view text) {
  const std::vector<Directive> directives = split_directives(split_lines(text));
  if (directives.empty()) throw SyntaxError(1, "the file has no test");
  std::vector<TestCase> tests;
  std::set<std::string> names;
  for (auto first = directives.begin(); first != directives.end();) {
    const auto last = std::ranges::find(first + 1, directives.end(), "test", &Directive::name);
    tests.push_back(parse_case({first, last}));
    if (!names.insert(tests.back().name).second) first->fail("an earlier test has the same name");
    first = last;
  }
  return tests;
}

}  // namespace hone::filetests
