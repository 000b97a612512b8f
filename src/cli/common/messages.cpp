#include "cli/common/messages.h"

#include <algorithm>

namespace hone::cli {
namespace {

std::string labelled(std::string_view label, std::string_view text) {
  return std::string(label).append(": ").append(text);
}

thread_local std::string* held_messages = nullptr;

}  // namespace

Failure::Failure(std::string_view file, std::string_view cause) : runtime_error(labelled(file, cause)) {}

void print(std::FILE* stream, std::string_view text) {
  if (stream == stderr && held_messages) {
    held_messages->append(text);
  } else if (!text.empty()) {
    std::fwrite(text.data(), 1, text.size(), stream);
  }
}

HeldMessages::HeldMessages(std::string& text) { held_messages = &text; }
HeldMessages::~HeldMessages() { held_messages = nullptr; }

void print_line(std::string line) {
  // One write, so that the lines of a parallel build do not mix.
  print(stderr, printable(std::move(line)) + '\n');
}

void print_error(std::string_view text) { print_line(labelled("error", text)); }

void print_warning(std::string_view file, std::string_view text) {
  print_line(labelled("warning", labelled(file, text)));
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == '\x7F'; }, '?');
  return text;
}

std::string in_quotes(std::string_view text) { return std::string("'").append(text).append("'"); }

}  // namespace hone::cli
