// Reads from a JSON report what two builds are compared by.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hone::cli {

struct Metric {
  const char* key;
  const char* title;
};

/// In the order in which they decide whether a shader was helped or hurt. Less is better.
inline constexpr auto metrics =
    std::to_array<Metric>({{"instructions", "instructions"}, {"bytes", "bytes"}, {"peak_live", "peak live"}});

using Scores = std::array<uint64_t, metrics.size()>;

struct ReportedModule {
  std::string name;
  std::optional<std::string> error{};
  Scores before{};
  Scores after{};
  uint64_t microseconds = 0;
};

/// Throws a `Failure` that names the file and the fault.
std::vector<ReportedModule> read_report(const std::string& path);

}  // namespace hone::cli
