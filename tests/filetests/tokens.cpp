#include "filetests/tokens.h"

#include <algorithm>
#include <charconv>

namespace hone::filetests {

Tokens::Tokens(const SourceLine& line) : line_(line.number) {
  std::string_view rest = line.text;
  while (true) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t")));
    if (rest.empty() || rest.starts_with("//")) return;
    tokens_.emplace_back(rest.substr(0, token_length(rest)));
    rest.remove_prefix(tokens_.back().size());
  }
}

size_t Tokens::token_length(std::string_view rest) const {
  if (rest.starts_with("->")) return 2;
  if (!rest.starts_with('"')) return std::max<size_t>(1, rest.find_first_of(" \t\"()<>[],:=|!@"));
  for (size_t i = 1; i < rest.size(); i += rest[i] == '\\' ? 2 : 1) {
    if (rest[i] == '"') return i + 1;
  }
  fail("a string does not end");
}

std::string_view Tokens::peek(size_t ahead) const {
  return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : std::string_view();
}

std::string Tokens::take() {
  if (at_end()) fail("the line ends too early");
  return tokens_[next_++];
}

std::string Tokens::take_string() {
  const std::string token = take();
  if (!token.starts_with('"')) fail("expected a string, not '" + token + "'");
  std::string text;
  for (size_t i = 1; i + 1 < token.size(); ++i) {
    if (token[i] != '\\') {
      text += token[i];
    } else if (token[++i] == 'x') {
      const std::string digits = token.substr(i + 1, 2);
      unsigned code = 0;
      if (std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr != digits.data() + 2) {
        fail("\\x needs two hexadecimal digits");
      }
      text += static_cast<char>(code);
      i += 2;
    } else {
      text += token[i] == 'n' ? '\n' : token[i];
    }
  }
  return text;
}

bool Tokens::accept(std::string_view token) {
  if (peek() != token) return false;
  ++next_;
  return true;
}

void Tokens::expect(std::string_view token) {
  if (accept(token)) return;
  fail("expected '" + std::string(token) + (at_end() ? "' at the end" : "', not '" + std::string(peek()) + "'"));
}

void Tokens::expect_end() const {
  if (!at_end()) fail("unexpected '" + std::string(peek()) + "'");
}

}  // namespace hone::filetests
