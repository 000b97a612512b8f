// The magic number tells where the list starts and how its numbers are written, so nothing is guessed:
//
//   const uint32_t code[] = {0x07230203, 0x00010000, ...};    words: glslang -x and --vn, glslc -mfmt=c and num
//   unsigned char code[] = {0x03, 0x02, 0x23, 0x07, ...};     bytes: xxd -i
//   03 02 23 07 ...    03022307...    07230203 ...            pairs of digits: od, xxd -p
#include "cli/files/hex_text.h"

#include <algorithm>
#include <string>

#include "cli/common/messages.h"
#include "cli/files/text.h"
#include "support/parse_number.h"

namespace hone::cli {
namespace {

bool is_word_character(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/// Yields names, numbers and single other characters. Commas, comments and the preprocessor's lines are blanks.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  /// Empty at the end.
  std::string_view next() {
    skip_blanks();
    start_ = at_;
    while (at_ < text_.size() && is_word_character(text_[at_])) ++at_;
    if (at_ == start_ && at_ < text_.size()) ++at_;
    return text_.substr(start_, at_ - start_);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Failure(at_line(1 + std::ranges::count(text_.substr(0, start_), '\n'), cause));
  }

 private:
  void skip_blanks() {
    while (at_ < text_.size()) {
      const std::string_view rest = text_.substr(at_);
      if (rest.starts_with("//") || rest.starts_with('#')) {
        skip_past("\n", 1);
      } else if (rest.starts_with("/*")) {
        skip_past("*/", 2);
      } else if (std::string_view(" \t\r\n,").find(rest.front()) != std::string_view::npos) {
        ++at_;
      } else {
        return;
      }
    }
  }

  void skip_past(std::string_view closer, size_t opener_size) {
    const size_t found = text_.find(closer, at_ + opener_size);
    at_ = found == std::string_view::npos ? text_.size() : found + closer.size();
  }

  std::string_view text_;
  size_t start_ = 0;
  size_t at_ = 0;
};

enum class Notation : uint8_t { Words, Bytes, DigitPairs };

std::optional<uint32_t> c_literal(std::string_view token) {
  token = token.substr(0, token.find_last_not_of("uUlL") + 1);
  const bool is_octal = token.size() > 1 && token[0] == '0' && token[1] != 'x' && token[1] != 'X';
  return is_octal ? std::nullopt : parse_number(token);
}

/// Appends what a token stands for, with a word's low byte first. Returns whether it is a number in that notation.
bool append_bytes(std::string& bytes, std::string_view token, Notation notation) {
  if (notation == Notation::DigitPairs) {
    if (token.empty() || token.size() % 2 != 0) return false;
    for (size_t at = 0; at < token.size(); at += 2) {
      const char pair[] = {'0', 'x', token[at], token[at + 1]};
      const std::optional<uint32_t> byte = parse_number({pair, sizeof pair});
      if (!byte) return false;
      bytes.push_back(static_cast<char>(*byte));
    }
    return true;
  }
  const std::optional<uint32_t> number = c_literal(token);
  if (!number || (notation == Notation::Bytes && *number > UINT8_MAX)) return false;
  for (unsigned byte = 0; byte < (notation == Notation::Bytes ? 1 : sizeof(uint32_t)); ++byte) {
    bytes.push_back(static_cast<char>(*number >> (8 * byte)));
  }
  return true;
}

/// That in which the magic number comes next, if it does.
std::optional<Notation> notation_ahead(const Scanner& scanner) {
  for (const Notation notation : {Notation::Words, Notation::Bytes, Notation::DigitPairs}) {
    Scanner ahead = scanner;
    std::string bytes;
    while (bytes.size() < sizeof(uint32_t) && append_bytes(bytes, ahead.next(), notation)) continue;
    if (bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03")) return notation;
  }
  return std::nullopt;
}

struct List {
  Notation notation;
  std::string_view closer;  // empty if the list runs to the end of the text
};

/// Moves past the bracket that opens the next module.
std::optional<List> find_array(Scanner& scanner) {
  for (std::string_view token = scanner.next(); !token.empty(); token = scanner.next()) {
    if (token != "{" && token != "[") continue;
    if (const auto notation = notation_ahead(scanner)) return List{*notation, token == "{" ? "}" : "]"};
  }
  return std::nullopt;
}

std::string read_list(Scanner& scanner, const List& list) {
  constexpr std::string_view expected[] = {"a 32-bit number", "a byte", "pairs of hex digits"};
  constexpr size_t longest_quote = 24;
  std::string bytes;
  for (std::string_view token = scanner.next(); token != list.closer; token = scanner.next()) {
    if (token.empty()) scanner.fail("the array has no closing " + in_quotes(list.closer));
    if (append_bytes(bytes, token, list.notation)) continue;
    scanner.fail(std::string("expected ").append(expected[static_cast<size_t>(list.notation)]) + ", not " +
                 in_quotes(token.substr(0, longest_quote)));
  }
  if (bytes.size() % sizeof(uint32_t) != 0) scanner.fail("the list ends in the middle of a word");
  return bytes;
}

}  // namespace

std::optional<std::vector<uint32_t>> read_hex_text(std::string_view text) {
  Scanner scanner(text);
  const std::optional<Notation> bare = notation_ahead(scanner);
  const std::optional<List> list = bare ? List{*bare, ""} : find_array(scanner);
  if (!list) return std::nullopt;
  const std::string bytes = read_list(scanner, *list);
  if (find_array(scanner)) scanner.fail("a second module starts here; give each a file of its own");

  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  for (size_t at = 0; at < bytes.size(); ++at) {
    words[at / 4] |= uint32_t{static_cast<uint8_t>(bytes[at])} << (8 * (at % 4));
  }
  return words;
}

}  // namespace hone::cli
