#include "cli/report/diff_command.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cli/common/messages.h"
#include "cli/report/report_reader.h"

namespace hone::cli {
namespace {

constexpr std::string_view diff_help = R"(Usage: hone diff OLD.json NEW.json

Compares two builds by their reports, which --report FILE.json writes. It lists the shaders that were helped, hurt,
added and removed, and those that fail, and then the totals. Shaders are matched by name. A shader is helped if its
output has fewer instructions, or as many and fewer bytes, or the same of both and fewer live values at its peak.

  -h, --help         Print a summary of the flags.

Exit status: 0, whether or not the builds differ, or 1 for any error.
)";

/// A shader in both builds.
struct Pair {
  const ReportedModule* old;
  const ReportedModule* now;

  /// Of the first metric that differs, as a share of its old value.
  double change() const {
    const auto [from, to] = std::ranges::mismatch(old->after, now->after);
    return from == old->after.end() ? 0
                                    : static_cast<double>(*to) / static_cast<double>(std::max<uint64_t>(*from, 1)) - 1;
  }
};

/// Such as "120 -> 100 (-16.67%)".
std::string from_to(uint64_t from, uint64_t to) {
  std::string text = std::to_string(from) + " -> " + std::to_string(to);
  if (from == 0 || from == to) return text;
  std::array<char, 48> share{};
  std::snprintf(share.data(), share.size(), " (%+.2f%%)",
                100 * (static_cast<double>(to) / static_cast<double>(from) - 1));
  return text + share.data();
}

std::string padded(std::string text, size_t width) { return text.append(width - std::min(width, text.size()), ' '); }

std::string describe_change(Pair pair) {
  std::string text = pair.now->name + ":";
  for (size_t i = 0; i < metrics.size(); ++i) {
    if (pair.old->after[i] == pair.now->after[i]) continue;
    text.append(text.ends_with(':') ? " " : ", ").append(metrics[i].title).append(" ");
    text += from_to(pair.old->after[i], pair.now->after[i]);
  }
  return pair.old->before == pair.now->before ? text : text + "; the input differs too";
}

std::string describe_module(const ReportedModule& module) {
  return module.name + ": " + (module.error ? *module.error : std::to_string(module.after[0]) + " " + metrics[0].title);
}

class BuildComparison {
 public:
  BuildComparison(std::vector<ReportedModule> old, std::vector<ReportedModule> now)
      : old_(std::move(old)), now_(std::move(now)) {
    // Stable, so that modules of one name meet in their order.
    std::ranges::stable_sort(old_, {}, &ReportedModule::name);
    std::ranges::stable_sort(now_, {}, &ReportedModule::name);
    auto left = old_.begin();
    for (const ReportedModule& module : now_) {
      while (left != old_.end() && left->name < module.name) removed_.push_back(describe_module(*left++));
      sort_in({left != old_.end() && left->name == module.name ? &*left++ : nullptr, &module});
    }
    while (left != old_.end()) removed_.push_back(describe_module(*left++));
  }

  void print_all() const {
    const std::vector<std::string> helped = changes(-1);
    const std::vector<std::string> hurt = changes(+1);
    print_list("Helped", helped);
    print_list("Hurt", hurt);
    print_list("Added", added_);
    print_list("Removed", removed_);
    print_list("No longer failing", repaired_);
    print_list("Still failing", still_failing_);
    print_list("Newly failing", newly_failing_);
    using std::to_string;
    print(stdout, "Shaders in both builds: " + to_string(pairs_.size()) + " (" + to_string(helped.size()) +
                      " helped, " + to_string(hurt.size()) + " hurt, " +
                      to_string(pairs_.size() - helped.size() - hurt.size()) + " unchanged)\n");
    if (!pairs_.empty()) print_totals();
  }

 private:
  void sort_in(Pair pair) {
    if (pair.old && !pair.old->error && !pair.now->error) return pairs_.push_back(pair);
    const bool has_failed = pair.old && pair.old->error;
    auto& list = pair.now->error ? (has_failed ? still_failing_ : newly_failing_) : (has_failed ? repaired_ : added_);
    list.push_back(describe_module(*pair.now));
  }

  /// Those in the direction of `sign`, the greatest first.
  std::vector<std::string> changes(int sign) const {
    std::vector<Pair> changed = pairs_;
    std::erase_if(changed, [&](Pair pair) {
      return pair.old->after == pair.now->after || (pair.now->after < pair.old->after) != (sign < 0);
    });
    std::ranges::stable_sort(changed, std::greater(), [](Pair pair) { return std::abs(pair.change()); });
    std::vector<std::string> lines(changed.size());
    std::ranges::transform(changed, lines.begin(), describe_change);
    return lines;
  }

  static void print_list(const std::string& title, const std::vector<std::string>& lines) {
    if (lines.empty()) return;
    print(stdout, title + " (" + std::to_string(lines.size()) + "):\n");
    for (const std::string& line : lines) print(stdout, "  " + printable(line) + "\n");
    print(stdout, "\n");
  }

  template <class Value>
  void print_total(const std::string& title, bool counts_shaders, Value value) const {
    constexpr size_t title_width = 14;
    constexpr size_t numbers_width = 34;
    uint64_t from = 0;
    uint64_t to = 0;
    size_t fewer = 0;
    size_t more = 0;
    for (const auto [old, now] : pairs_) {
      from += value(*old);
      to += value(*now);
      fewer += value(*now) < value(*old) ? 1 : 0;
      more += value(*now) > value(*old) ? 1 : 0;
    }
    std::string numbers = from_to(from, to);
    if (counts_shaders)
      numbers =
          padded(numbers, numbers_width) + " down in " + std::to_string(fewer) + ", up in " + std::to_string(more);
    print(stdout, "  " + padded(title, title_width) + numbers + "\n");
  }

  void print_totals() const {
    for (size_t i = 0; i < metrics.size(); ++i)
      print_total(metrics[i].title, true, [&](const ReportedModule& module) { return module.after[i]; });
    // One shader's time is mostly noise.
    print_total("microseconds", false, [](const ReportedModule& module) { return module.microseconds; });
  }

  std::vector<ReportedModule> old_;
  std::vector<ReportedModule> now_;
  std::vector<Pair> pairs_;  // those that failed in neither
  std::vector<std::string> added_;
  std::vector<std::string> removed_;
  std::vector<std::string> repaired_;
  std::vector<std::string> still_failing_;
  std::vector<std::string> newly_failing_;
};

}  // namespace

int diff_command(Words words) {
  std::vector<std::string> files;
  for (Arguments arguments(words); arguments.next();) {
    if (arguments.is_file()) {
      files.emplace_back(arguments.word());
    } else if (arguments.is_switch("--help") || arguments.is_switch("-h")) {
      print(stdout, diff_help);
      return EXIT_SUCCESS;
    } else {
      throw Failure("unknown flag " + in_quotes(arguments.word()) + "; see hone diff --help");
    }
  }
  if (files.size() != 2) throw Failure("give an old and a new report; see hone diff --help");
  std::vector<ReportedModule> old = read_report(files[0]);
  BuildComparison(std::move(old), read_report(files[1])).print_all();
  return EXIT_SUCCESS;
}

}  // namespace hone::cli
