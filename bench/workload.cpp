#include "bench/workload.h"

#include <algorithm>
#include <filesystem>

#include "cli/common/messages.h"

namespace hone::bench {
namespace {

namespace fs = std::filesystem;

bool is_module(const fs::path& path) { return path.extension() == ".spv"; }

template <class Iterator>
std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::vector<fs::path> entries(Iterator{folder}, Iterator{});
  std::ranges::sort(entries);
  return entries;
}

ModuleSet load_set(const fs::path& path) {
  ModuleSet set{(path / "").parent_path().filename().string(), {}};
  if (fs::is_directory(path)) {
    for (const fs::path& file : sorted_entries<fs::recursive_directory_iterator>(path)) {
      if (is_module(file)) set.modules.push_back(cli::read_module_file(file.string()));
    }
  } else {
    set.modules.push_back(cli::read_module_file(path.string()));
  }
  return set;
}

std::vector<fs::path> roots_of_sets(std::span<const std::string> paths) {
  if (paths.size() == 1 && fs::is_directory(paths[0])) {
    std::vector<fs::path> entries = sorted_entries<fs::directory_iterator>(paths[0]);
    if (std::ranges::none_of(entries, is_module)) {
      std::erase_if(entries, [](const fs::path& entry) { return !fs::is_directory(entry); });
      return entries;
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace

std::vector<ModuleSet> load_workload(std::span<const std::string> paths) {
  std::vector<ModuleSet> sets;
  for (const fs::path& root : roots_of_sets(paths)) sets.push_back(load_set(root));
  std::erase_if(sets, [](const ModuleSet& set) { return set.modules.empty(); });
  if (sets.empty()) throw cli::Failure("found no *.spv files; see hone-bench --help");
  return sets;
}

}  // namespace hone::bench
