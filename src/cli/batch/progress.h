// A build's bar and summary, which only a terminal shows.
#pragma once

#include <chrono>
#include <string_view>

#include "cli/optimize/optimize_module.h"

namespace hone::cli {

class Progress {
 public:
  explicit Progress(size_t total);
  /// Leaves the line free for what is printed next.
  ~Progress() { erase_bar(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Counts a module, which has no sizes if it failed, and prints its messages above the bar.
  void add(const std::optional<ModuleSizes>& sizes, std::string_view messages);
  void print_summary();

  size_t failures() const { return failures_; }

 private:
  using Clock = std::chrono::steady_clock;

  void draw_bar();
  void erase_bar();

  size_t total_;
  size_t columns_;  // zero unless standard error is a terminal
  size_t done_ = 0;
  size_t failures_ = 0;
  ModuleSizes sizes_;
  size_t bar_length_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_drawn_;
};

}  // namespace hone::cli
