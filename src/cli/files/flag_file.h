// The file of -Oconfig=FILE.
#pragma once

#include <string>
#include <vector>

namespace hone::cli {

struct FlagFileWord {
  std::string text;
  size_t line = 0;
};

/// Blanks part words, except within quotes of either kind. A word that starts with # starts a comment. A backslash is
/// a plain character, as in a Windows path. Throws a `Failure` that names the file.
std::vector<FlagFileWord> read_flag_file(const std::string& path);

}  // namespace hone::cli
