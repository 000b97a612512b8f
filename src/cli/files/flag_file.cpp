#include "cli/files/flag_file.h"

#include "cli/common/messages.h"
#include "cli/files/text.h"

namespace hone::cli {
namespace {

/// Removes the word that opens `line`, and returns it without its quotes.
std::string take_word(std::string_view& line, size_t line_number) {
  std::string word;
  while (!line.empty() && without_leading_blanks(line.substr(0, 1)).size() == 1) {
    if (line.front() != '"' && line.front() != '\'') {
      word += line.front();
      line.remove_prefix(1);
      continue;
    }
    const size_t closer = line.find(line.front(), 1);
    if (closer == std::string_view::npos) throw Failure(at_line(line_number, "a quote is not closed"));
    word += line.substr(1, closer - 1);
    line.remove_prefix(closer + 1);
  }
  return word;
}

std::vector<FlagFileWord> split_into_words(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) throw Failure("not a text file of flags");
  std::vector<FlagFileWord> words;
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view line = without_leading_blanks(take_line(text));
    for (; !line.empty() && !line.starts_with('#'); line = without_leading_blanks(line)) {
      words.push_back({take_word(line, number), number});
    }
  }
  return words;
}

}  // namespace

std::vector<FlagFileWord> read_flag_file(const std::string& path) {
  const std::string text = plain_text(bytes_of(read_input(path)));
  return naming_file(input_name(path), [&] { return split_into_words(text); });
}

}  // namespace hone::cli
