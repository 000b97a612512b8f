// Finds the modules of a build, and gives each its place in the output folder.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hone::cli {

struct BuildItem {
  std::string input;
  std::string name;  // the output's path within its folder
};

struct BuildItems {
  std::vector<BuildItem> items;     // sorted by name
  std::vector<std::string> errors;  // one for each folder that could not be read
};

/// What a build writes. An empty suffix or report stands for none.
struct BuildOutputs {
  std::string folder;
  std::vector<std::string> suffixes;  // of the files beside each module
  std::vector<std::string> reports;
};

/// A module in a folder is named by its path from there, and the other files by theirs from the deepest folder that
/// holds them all. Throws a `Failure` if there is none, or if an output would replace another or another's input.
BuildItems find_build_items(std::span<const std::string> sources, const BuildOutputs& outputs);

}  // namespace hone::cli
