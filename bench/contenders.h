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
  std::vector<std::string> only;  // transformations; with none, -O
  std::string step;               // if empty, the whole call
};

Contender this_hone(const HoneTask& task);

/// `path` is another build's hone-bench-subject module.
Contender loaded_hone(const std::string& path, const HoneTask& task);

/// The performance passes of SPIRV-Tools, with the validator off.
Contender spirv_opt();

}  // namespace hone::bench
