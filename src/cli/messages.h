// What the command tells its user.
#pragma once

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

/// Each prints exactly one line to standard error, whatever characters a file's name or a module's strings hold.
void print_error(std::string_view text);
void print_warning(std::string_view file, std::string_view text);

std::string in_quotes(std::string_view text);

}  // namespace hone::cli
