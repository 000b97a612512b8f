#include "cli/batch/sources.h"

#include <optional>

#include "cli/input/text.h"
#include "cli/messages.h"
#include "cli/paths.h"
#include "os/files.h"

namespace hone::cli {
namespace {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
  std::error_code error;
  return path != "-" && fs::is_directory(to_path(path), error);
}

/// A file's name can start with an @ too.
bool is_list(const std::string& source) {
  std::error_code error;
  return source.size() > 1 && source.starts_with('@') && !fs::exists(to_path(source), error);
}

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

bool precedes(std::string_view a, std::string_view b) {
  return os::names_ignore_case ? lower_case(a) < lower_case(b) : a < b;
}

class ItemFinder {
 public:
  explicit ItemFinder(const std::string& output_folder)
      : output_folder_(output_folder), output_(resolved(to_path(output_folder))) {}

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
    std::ranges::stable_sort(found_.items, precedes, &BuildItem::name);
    refuse_shared_outputs();
    refuse_replaced_inputs();
    return std::move(found_);
  }

 private:
  struct Folder {
    std::string name;
    std::vector<fs::path> way;  // what it and the folders above it resolve to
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

  void refuse_shared_outputs() const {
    const auto is_same = [](const BuildItem& a, const BuildItem& b) { return !precedes(a.name, b.name); };
    const auto first = std::ranges::adjacent_find(found_.items, is_same);
    if (first == found_.items.end()) return;
    throw Failure(in_quotes(first[0].input) + " and " + in_quotes(first[1].input) + " would both be written to " +
                  in_quotes(joined(output_folder_, first->name)));
  }

  /// A module may replace itself, and no other.
  void refuse_replaced_inputs() const {
    std::error_code error;
    if (!fs::exists(output_, error)) return;
    for (const BuildItem& item : found_.items) {
      const fs::path input = resolved(to_path(item.input));
      if (!is_within(input, output_)) continue;
      const std::string name = to_text(input.lexically_relative(output_));
      const auto writer = std::ranges::lower_bound(found_.items, name, precedes, &BuildItem::name);
      if (writer == found_.items.end() || precedes(name, writer->name)) continue;
      if (resolved(to_path(writer->input)) != input)
        throw Failure("the output of " + in_quotes(writer->input) + " would replace the input " +
                      in_quotes(item.input));
    }
  }

  const std::string& output_folder_;
  fs::path output_;
  BuildItems found_;
  std::vector<size_t> lone_files_;
  std::optional<fs::path> common_folder_;  // of those
};

}  // namespace

bool has_module_suffix(std::string_view path) {
  const std::string name = lower_case(path);
  return name.ends_with(".spv") || name.ends_with(".spvasm");
}

bool names_many_modules(const std::string& source) { return is_list(source) || is_folder(source); }

BuildItems find_build_items(std::span<const std::string> sources, const std::string& output_folder) {
  return ItemFinder(output_folder).find(sources);
}

}  // namespace hone::cli
