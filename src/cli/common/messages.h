// What the command tells its user.
#pragma once

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hone::cli {

/// Ends the command. Its text becomes the error line.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  Failure(std::string_view file, std::string_view cause);
};

/// Returns what `work` does, and puts the file's name before the text of a `Failure` that it throws.
template <class Work>
auto naming_file(std::string_view file, Work work) {
  try {
    return work();
  } catch (const Failure& failure) {
    throw Failure(file, failure.what());
  }
}

void print(std::FILE* stream, std::string_view text);

/// While it lasts, what this thread prints to standard error is added to `text` instead.
class HeldMessages {
 public:
  explicit HeldMessages(std::string& text);
  ~HeldMessages();
  HeldMessages(const HeldMessages&) = delete;
  HeldMessages& operator=(const HeldMessages&) = delete;
};

/// Each prints exactly one line to standard error, whatever characters a file's name or a module's strings hold.
void print_line(std::string line);
void print_error(std::string_view text);
void print_warning(std::string_view file, std::string_view text);

/// With a question mark for each control character, so that it takes one line and cannot steer a terminal.
std::string printable(std::string text);

std::string in_quotes(std::string_view text);

/// What `printf` would print, up to the length of a line.
template <class... Values>
std::string formatted(const char* format, Values... values) {
  std::array<char, 256> line{};
  std::snprintf(line.data(), line.size(), format, values...);
  return line.data();
}

}  // namespace hone::cli
