#include "cli/files/text.h"

#include <algorithm>

#include "cli/common/messages.h"

namespace hone::cli {
namespace {

void append_utf8(std::string& text, uint32_t code) {
  if (code < 0x80) return text.push_back(static_cast<char>(code));
  constexpr uint32_t lead_bits[] = {0, 0xC0, 0xE0, 0xF0};
  unsigned rest = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>(lead_bits[rest] | code >> (6 * rest)));
  while (rest-- > 0) text.push_back(static_cast<char>(0x80 | (code >> (6 * rest) & 0x3F)));
}

std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  const auto unit = [&](size_t at) -> uint32_t {
    const auto first = static_cast<uint8_t>(bytes[at]);
    const auto second = static_cast<uint8_t>(bytes[at + 1]);
    return is_big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    uint32_t code = unit(at);
    const bool is_pair = (code & 0xFC00) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00) == 0xDC00;
    if (is_pair) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string as_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return from_utf16(bytes.substr(2), false);
  if (bytes.starts_with("\xFE\xFF")) return from_utf16(bytes.substr(2), true);
  return std::string(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

}  // namespace

std::string input_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

os::FileContents read_input(const std::string& path) {
  os::FileContents contents;
  const std::error_code error = os::read_file(path, max_input_mebibytes << 20, contents);
  if (!error) return contents;
  if (error != std::errc::file_too_large) throw Failure(input_name(path), "cannot read: " + error.message());
  throw Failure(input_name(path), "larger than the limit of " + std::to_string(max_input_mebibytes) + " MiB");
}

std::string_view bytes_of(const os::FileContents& contents) {
  return {reinterpret_cast<const char*>(contents.words.data()), contents.bytes};
}

std::string plain_text(std::string_view bytes) {
  std::string text = as_utf8(bytes);
  // Where lines end in LF, a CR can only be a blank or a part of a string, such as a shader's embedded source.
  const size_t first_return = text.find('\r');
  if (first_return >= text.find('\n')) return text;
  size_t size = first_return;
  for (size_t at = first_return; at < text.size(); ++at) {
    const bool is_return = text[at] == '\r';
    if (!is_return || text[at + 1] != '\n') text[size++] = is_return ? '\n' : text[at];
  }
  text.resize(size);
  return text;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\r")));
}

std::string without_outer_blanks(std::string_view text) {
  return std::string(without_leading_blanks(text.substr(0, text.find_last_not_of(" \t\r") + 1)));
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lowered;
}

std::string at_line(size_t line, std::string_view cause) {
  return ("line " + std::to_string(line)).append(": ").append(cause);
}

}  // namespace hone::cli
