// The optimizers that can be timed, each from words to words on the calling thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace hone::bench {

struct Attempt {
  std::chrono::nanoseconds time{};
  std::span<const uint32_t> words;  // lasts until the contender's next call
  std::string error;
  std::string warning;
};

struct Contender {
  std::string name;
  std::function<Attempt(std::span<const uint32_t>)> optimize;
};

/// What to run of hone, and what to time of that.
struct HoneTask {
  std::vector<std::string> only;   // transformations
  std::vector<std::string> flags;  // with neither, -O
  std::string step;                // if empty, the whole call
};

Contender this_hone(const HoneTask& task);

/// `path` is another build's hone-bench-subject module.
Contender loaded_hone(const std::string& path, const HoneTask& task);

/// SPIRV-Tools with the validator off. With no flags, its performance passes.
Contender spirv_opt(const std::vector<std::string>& flags);

}  // namespace hone::bench
