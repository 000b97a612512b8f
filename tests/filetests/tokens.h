// One line of the text form, as tokens: words, quoted strings and single marks.
#pragma once

#include "filetests/source.h"

namespace hone::filetests {

class Tokens {
 public:
  explicit Tokens(const SourceLine& line);

  int line() const { return line_; }
  bool at_end() const { return next_ == tokens_.size(); }
  /// Empty past the end.
  std::string_view peek(size_t ahead = 0) const;

  std::string take();
  /// The text of a quoted string, with its escapes undone.
  std::string take_string();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void expect_end() const;

  [[noreturn]] void fail(const std::string& message) const { throw SyntaxError(line_, message); }

 private:
  size_t token_length(std::string_view rest) const;

  int line_;
  std::vector<std::string> tokens_;
  size_t next_ = 0;
};

}  // namespace hone::filetests
