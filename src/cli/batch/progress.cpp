#include "cli/batch/progress.h"

#include <algorithm>
#include <utility>

#include "cli/common/messages.h"
#include "os/program.h"

namespace hone::cli {
namespace {

std::string readable_size(uint64_t bytes) {
  const auto amount = static_cast<double>(bytes);
  return bytes < 1'000'000 ? formatted("%.1f kB", amount / 1e3) : formatted("%.1f MB", amount / 1e6);
}

}  // namespace

Progress::Progress(size_t total) : total_(total), columns_(os::terminal_columns()) { draw_bar(); }

void Progress::add(const std::optional<ModuleSizes>& sizes, std::string_view messages) {
  constexpr std::chrono::milliseconds frame(50);
  ++done_;
  failures_ += sizes ? 0 : 1;
  if (sizes) sizes_ = {sizes_.before + sizes->before, sizes_.after + sizes->after};
  if (!messages.empty()) erase_bar();
  print(stderr, messages);
  if (bar_length_ == 0 || done_ == total_ || Clock::now() - last_drawn_ >= frame) draw_bar();
}

void Progress::print_summary() {
  if (columns_ == 0) return;
  erase_bar();
  std::string summary = formatted("%zu of %zu modules optimized", done_ - failures_, total_);
  if (failures_ != 0) summary += formatted(", %zu failed", failures_);
  summary += formatted(" in %.2f s", std::chrono::duration<double>(Clock::now() - start_).count());
  print_line(summary + ": " + readable_size(sizes_.before) + " became " + readable_size(sizes_.after));
}

// With carriage returns alone, which every terminal knows. A full line would wrap.
void Progress::draw_bar() {
  if (columns_ == 0 || total_ == 0) return;
  constexpr size_t widest = 40;
  const size_t width = std::min(widest, columns_ / 2);
  const size_t filled = width * done_ / total_;
  std::string bar = "[" + std::string(filled, '#') + std::string(width - filled, '.');
  bar += formatted("] %3zu%% %zu/%zu", 100 * done_ / total_, done_, total_);
  bar.resize(bar_length_ = std::min(bar.size(), columns_ - 1));
  print(stderr, "\r" + bar);
  last_drawn_ = Clock::now();
}

void Progress::erase_bar() {
  if (bar_length_ != 0) print(stderr, "\r" + std::string(std::exchange(bar_length_, 0), ' ') + "\r");
}

}  // namespace hone::cli
