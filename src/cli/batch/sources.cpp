#include "cli/batch/sources.h"

#include <optional>

#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "cli/files/source_kinds.h"
#include "cli/files/text.h"
#include "os/files.h"
#include "support/hash_table.h"

namespace hone::cli {
namespace {

namespace fs = std::filesystem;

/// Calls `visit` with the path on each line.
template <class Visit>
void read_list(const std::string& path, Visit visit) {
  const std::string whole = plain_text(bytes_of(read_input(path)));
  if (whole.find('\0') != std::string::npos) throw Failure(input_name(path), "not a text file of paths");
  for (std::string_view rest = whole; !rest.empty();) {
    const std::string line = without_outer_blanks(take_line(rest));
    const bool is_quoted = line.size() > 2 && line.starts_with('"') && line.ends_with('"');
    if (!line.empty() && !line.starts_with('#')) visit(is_quoted ? line.substr(1, line.size() - 2) : line);
  }
}

/// Stands for a resolved path, in a fraction of its memory.
uint64_t identity(const fs::path& file) {
  uint64_t hash = 0;
  for (const char letter : os::names_ignore_case ? lower_case(to_text(file)) : to_text(file)) {
    hash = mix_hash(hash, static_cast<uint8_t>(letter));
    hash ^= hash >> 32;
  }
  return hash;
}

class ItemFinder {
 public:
  explicit ItemFinder(const BuildOutputs& outputs) : outputs_(outputs), output_(resolved(to_path(outputs.folder))) {}

  BuildItems find(std::span<const std::string> sources) {
    for (const std::string& source : sources) {
      is_list(source) ? read_list(source.substr(1), [&](const std::string& path) { add(path); }) : add(source);
    }
    for (const size_t file : lone_files_) {
      BuildItem& item = found_.items[file];
      item.name = to_text(without_root(item.input).lexically_relative(*common_folder_));
    }
    if (found_.items.empty() && found_.errors.empty())
      throw Failure(sources[0], "no modules found; in a folder, those are the *.spv and *.spvasm files");
    std::ranges::stable_sort(found_.items, {}, &BuildItem::name);
    const std::vector<Destination> destinations = find_destinations();
    refuse_shared_outputs(destinations);
    refuse_replaced_inputs(destinations);
    refuse_reports_on_modules(destinations);
    return std::move(found_);
  }

 private:
  struct Folder {
    std::string name;
    std::vector<fs::path> way;  // what it and the folders above it resolve to
  };

  /// A file that an item writes.
  struct Destination {
    uint64_t file;  // its `identity`
    const BuildItem* writer;
    std::string_view suffix;  // none for the module itself
  };

  /// Without a root, paths on different drives have something in common too.
  static fs::path without_root(const std::string& path) {
    return fs::absolute(to_path(path)).lexically_normal().relative_path();
  }

  void add(const std::string& path) {
    if (path == "-" || path.empty())
      throw Failure("each of many modules needs a name, and " + in_quotes(path) + " is none");
    if (is_folder(path)) return add_folder(path);
    const fs::path folder = without_root(path).parent_path();
    if (!common_folder_) common_folder_ = folder;
    while (!is_within(folder, *common_folder_)) common_folder_ = common_folder_->parent_path();
    lone_files_.push_back(found_.items.size());
    found_.items.push_back({path, {}});
  }

  void add_folder(const std::string& root) {
    std::vector<Folder> pending = {{"", {resolved(to_path(root))}}};
    while (!pending.empty()) {
      const Folder folder = std::move(pending.back());
      pending.pop_back();
      const std::string path = folder.name.empty() ? root : joined(root, folder.name);
      std::error_code error;
      for (fs::directory_iterator entry(to_path(path), error), end; entry != end; entry.increment(error)) {
        std::string name = joined(folder.name, to_text(entry->path().filename()));
        std::error_code unknown_kind;  // reading it will tell why
        if (entry->is_directory(unknown_kind)) {
          enter({std::move(name), folder.way}, resolved(entry->path()), pending);
        } else if (has_module_suffix(name) && !entry->is_other(unknown_kind)) {
          found_.items.push_back({joined(root, name), std::move(name)});
        }
      }
      if (error) found_.errors.emplace_back(Failure(path, "cannot read: " + error.message()).what());
    }
  }

  /// Leaves out the results of an earlier run, and a link that leads back up.
  void enter(Folder folder, const fs::path& target, std::vector<Folder>& pending) const {
    const auto is_below_target = [&](const fs::path& above) { return is_within(above, target); };
    if (target == output_ || std::ranges::any_of(folder.way, is_below_target)) return;
    folder.way.push_back(target);
    pending.push_back(std::move(folder));
  }

  /// Sorted by file. A folder that is yet to be made holds no links.
  std::vector<Destination> find_destinations() const {
    std::error_code error;
    const bool may_hold_links = fs::exists(output_, error);
    std::vector<Destination> all;
    const auto add_file = [&](const BuildItem& item, std::string_view suffix) {
      const fs::path named = output_ / to_path(item.name + std::string(suffix));
      const fs::path target = may_hold_links ? resolved(named) : named;
      // What is written to a device replaces nothing.
      if (target != named && fs::is_character_file(target, error)) return;
      all.push_back({identity(target.empty() ? named : target), &item, suffix});
    };
    for (const BuildItem& item : found_.items) {
      add_file(item, {});
      for (const std::string& suffix : outputs_.suffixes) {
        if (!suffix.empty()) add_file(item, suffix);
      }
    }
    std::ranges::stable_sort(all, {}, &Destination::file);
    return all;
  }

  static const Destination* destination_at(std::span<const Destination> destinations, const std::string& path) {
    const uint64_t file = identity(resolved(to_path(path)));
    const auto found = std::ranges::lower_bound(destinations, file, {}, &Destination::file);
    return found == destinations.end() || found->file != file ? nullptr : &*found;
  }

  void refuse_shared_outputs(std::span<const Destination> destinations) const {
    const auto first = std::ranges::adjacent_find(destinations, {}, &Destination::file);
    if (first == destinations.end()) return;
    throw Failure(in_quotes(first[0].writer->input) + " and " + in_quotes(first[1].writer->input) +
                  " would both be written to " +
                  in_quotes(joined(outputs_.folder, first->writer->name).append(first->suffix)));
  }

  /// A module may replace itself, and no other.
  void refuse_replaced_inputs(std::span<const Destination> destinations) const {
    std::error_code error;
    if (!fs::exists(output_, error)) return;
    for (const BuildItem& item : found_.items) {
      const Destination* const found = destination_at(destinations, item.input);
      if (!found || (found->writer == &item && found->suffix.empty())) continue;
      throw Failure("the output of " + in_quotes(found->writer->input) + " would replace the input " +
                    in_quotes(item.input));
    }
  }

  void refuse_reports_on_modules(std::span<const Destination> destinations) const {
    for (const std::string& report : outputs_.reports) {
      if (report.empty()) continue;
      // Only a file that was named by itself can have a report's ending.
      for (const BuildItem& item : found_.items) {
        if (!has_module_suffix(item.name) && name_one_file(report, item.input))
          throw Failure("--report names the module " + in_quotes(item.name));
      }
      if (const Destination* const found = destination_at(destinations, report))
        throw Failure("--report names an output of " + in_quotes(found->writer->input));
    }
  }

  const BuildOutputs& outputs_;
  fs::path output_;
  BuildItems found_;
  std::vector<size_t> lone_files_;
  std::optional<fs::path> common_folder_;  // of those
};

}  // namespace

BuildItems find_build_items(std::span<const std::string> sources, const BuildOutputs& outputs) {
  return ItemFinder(outputs).find(sources);
}

}  // namespace hone::cli
