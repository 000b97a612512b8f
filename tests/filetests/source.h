// Lines of text that remember where they stood, so that an error can say so.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace hone::filetests {

struct SourceLine {
  int number = 0;
  std::string text;
};

using Source = std::vector<SourceLine>;

struct SyntaxError : std::runtime_error {
  SyntaxError(int line_number, const std::string& message) : std::runtime_error(message), line(line_number) {}

  int line;
};

/// Leaves out blank lines and those that hold only a comment.
Source split_lines(std::string_view text);

}  // namespace hone::filetests
