// Between the UTF-8 in which the program keeps paths, and those of the standard library.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>

#include "cli/common/messages.h"

namespace hone::cli {

inline std::filesystem::path to_path(std::string_view text) { return std::u8string(text.begin(), text.end()); }

inline std::string to_text(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

/// Absolute and without links, as far as it exists. Empty if that cannot be worked out.
inline std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path whole = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return whole.has_filename() ? whole : whole.parent_path();
}

inline bool name_one_file(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return false;
  if (a == "-" || b == "-") return a == b;
  std::error_code error;
  const std::filesystem::path first = resolved(to_path(a));
  // What is written to a device replaces nothing.
  return !first.empty() && first == resolved(to_path(b)) && !std::filesystem::is_character_file(first, error);
}

/// Whether `inner` is `outer` or lies below it, going by their names.
inline bool is_within(const std::filesystem::path& inner, const std::filesystem::path& outer) {
  return std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

/// And the folders on the way to it.
inline void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw Failure(to_text(folder), "cannot make the folder: " + error.message());
}

/// With one slash between them.
inline std::string joined(std::string_view folder, std::string_view name) {
  return std::string(folder).append(folder.empty() || folder.ends_with('/') ? "" : "/").append(name);
}

}  // namespace hone::cli
