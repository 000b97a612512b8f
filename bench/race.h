// Runs contenders in turn over the same modules.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/contenders.h"
#include "bench/module_size.h"
#include "bench/workload.h"

namespace hone::bench {

/// What one contender made of one module, or of several summed.
struct Score {
  std::vector<double> rounds;  // the nanoseconds of each
  double best = 0;             // the least of them; in a sum, the sum of the least
  ModuleSize output;
};

struct Record {
  std::string name;
  ModuleSize input;
  std::vector<Score> scores;  // one for each contender
  bool failed = false;
};

struct SetRecords {
  std::string name;
  std::vector<Record> modules;
};

struct Results {
  std::vector<SetRecords> sets;
  size_t failures = 0;  // modules that some contender refused: reported, and left out of `sets`
};

Results race(std::span<const Contender> contenders, std::span<const ModuleSet> workload, size_t rounds);

}  // namespace hone::bench
