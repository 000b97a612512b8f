// A folder with the example shader in in.spv and an earlier result in out.spv, and the real program to run there.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string_view>

#include "cli/process.h"
#include "hone/hone.h"
#include "samples/samples.h"

namespace hone::testing {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

inline AssertionResult contains(const std::string& text, std::string_view part) {
  return AssertionResult(text.find(part) != std::string::npos) << "looking for \"" << part << "\" in:\n" << text;
}

inline AssertionResult succeeds_silently(const Exit& exit) {
  return AssertionResult(exit.status == 0 && exit.out.empty() && exit.err.empty())
         << "status " << exit.status << ", " << exit.out.size() << " bytes of output, and: " << exit.err;
}

class CommandLine : public ::testing::Test, protected Sandbox {
 protected:
  CommandLine() {
    write("in.spv", input);
    write("out.spv", old_output);
  }

  Exit hone(const Strings& arguments, const std::function<void()>& prepare = {}) const {
    return run(HONE_PROGRAM, arguments, prepare);
  }

  /// What the library makes of the input.
  std::string optimized(const Options& options = {}) const {
    return to_bytes(Context().optimize(to_words(input), options).words);
  }

  /// Exit status 1, one line that starts with "error: " and `message`, and the old output still in place.
  AssertionResult fails_with(const Exit& exit, const std::string& message) const {
    if (exit.status != 1 || !exit.out.empty() || !exit.err.starts_with("error: " + message) ||
        std::ranges::count(exit.err, '\n') != 1 || !exit.err.ends_with('\n')) {
      return AssertionFailure() << "status " << exit.status << " and: " << exit.err;
    }
    return read("out.spv") == old_output ? AssertionSuccess() : AssertionFailure() << "the output was touched";
  }

  const std::string input = to_bytes(samples::example_shader());
  const std::string old_output = "the result of an earlier run";
};

}  // namespace hone::testing
