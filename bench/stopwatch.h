// Times one call on a machine that may have other work.
#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>

namespace hone::bench {

/// The wall clock overcounts when the thread is preempted, which is to the cost of the slower contender. The CPU clock
/// overcounts by a system call, which is to the cost of the faster one. The lesser reading is the truer.
class Stopwatch {
 public:
  std::chrono::nanoseconds elapsed() const {
    const std::chrono::nanoseconds wall = std::chrono::steady_clock::now() - wall_start_;
    return std::min(wall, cpu_time() - cpu_start_);
  }

 private:
  static std::chrono::nanoseconds cpu_time() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
  }

  std::chrono::nanoseconds cpu_start_ = cpu_time();
  std::chrono::steady_clock::time_point wall_start_ = std::chrono::steady_clock::now();
};

}  // namespace hone::bench
