#include "cli/files/source_kinds.h"

#include "cli/common/paths.h"
#include "cli/files/text.h"

namespace hone::cli {

bool has_module_suffix(std::string_view path) {
  const std::string name = lower_case(path);
  return name.ends_with(".spv") || name.ends_with(".spvasm");
}

bool is_folder(const std::string& path) {
  std::error_code error;
  return path != "-" && std::filesystem::is_directory(to_path(path), error);
}

// A file's name can start with an @ too.
bool is_list(const std::string& source) {
  std::error_code error;
  return source.size() > 1 && source.starts_with('@') && !std::filesystem::exists(to_path(source), error);
}

}  // namespace hone::cli
