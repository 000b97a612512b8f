// The cases of a test file. docs/text-form.md describes the directives.
#pragma once

#include "filetests/source.h"
#include "hone/hone.h"

namespace hone::filetests {

struct TestCase {
  std::string name;
  int line = 0;
  Options options;
  Source input;
  Source expected;  // a whole text, with what the file left out taken from the input
  bool expects_change = false;
  bool may_lack_verdict = false;
  bool may_differ = false;
  bool is_illegal = false;  // the input is not validated
  std::string error;        // a part of the error that is expected in place of an output
  bool needs_current_tools = false;
};

/// Throws `SyntaxError`.
std::vector<TestCase> parse_test_file(std::string_view text);

}  // namespace hone::filetests
