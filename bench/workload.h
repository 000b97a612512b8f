// The modules to measure, read into memory before any clock starts.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/files/module_file.h"

namespace hone::bench {

struct ModuleSet {
  std::string name;
  std::vector<cli::ModuleFile> modules;
};

/// A set for each path, of the *.spv files at or below it. A lone folder that holds only folders of modules gives a set
/// for each of those.
std::vector<ModuleSet> load_workload(std::span<const std::string> paths);

}  // namespace hone::bench
