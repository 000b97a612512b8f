// The files that --report names.
#pragma once

#include <string>
#include <string_view>

#include "cli/common/messages.h"

namespace hone::cli {

/// Each is empty unless it is wanted.
struct ReportPaths {
  std::string json;
  std::string html;

  bool empty() const { return json.empty() && html.empty(); }

  /// Takes the flag's value, whose ending tells the format.
  void add(std::string_view path) {
    const bool is_json = path.ends_with(".json");
    if (!is_json && !path.ends_with(".html"))
      throw Failure("--report needs a file that ends in .json or .html, not " + in_quotes(path));
    std::string& slot = is_json ? json : html;
    if (!slot.empty())
      throw Failure("--report names two files of one format: " + in_quotes(slot) + " and " + in_quotes(path));
    slot = path;
  }
};

}  // namespace hone::cli
