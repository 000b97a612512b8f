// What a path on the command line stands for: a module, a folder of modules, or a list of paths.
#pragma once

#include <string>
#include <string_view>

namespace hone::cli {

/// ".spv" or ".spvasm", in either case.
bool has_module_suffix(std::string_view path);
bool is_folder(const std::string& path);
/// An @ and the path of a list.
bool is_list(const std::string& source);

inline bool names_many_modules(const std::string& source) { return is_list(source) || is_folder(source); }

}  // namespace hone::cli
