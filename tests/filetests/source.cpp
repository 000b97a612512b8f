#include "filetests/source.h"

#include <algorithm>

namespace hone::filetests {

Source split_lines(std::string_view text) {
  Source lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const size_t first = line.find_first_not_of(" \t\r");
    if (first == std::string_view::npos || line.substr(first).starts_with("//")) continue;
    lines.push_back({number, std::string(line.substr(0, line.find_last_not_of(" \t\r") + 1))});
  }
  return lines;
}

}  // namespace hone::filetests
