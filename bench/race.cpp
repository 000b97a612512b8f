#include "bench/race.h"

#include <algorithm>

#include "cli/common/messages.h"

namespace hone::bench {
namespace {

SetRecords blank_records(const ModuleSet& set, size_t contenders) {
  SetRecords records{set.name, {}};
  for (const cli::ModuleFile& module : set.modules) {
    records.modules.push_back({module.name, measure(module.words), std::vector<Score>(contenders)});
  }
  return records;
}

void run(const Contender& contender, const cli::ModuleFile& module, Record& record, Score& score) {
  if (record.failed) return;
  const Attempt attempt = contender.optimize(module.words);
  if (!attempt.error.empty()) {
    cli::print_error(module.name + ": " + contender.name + ": " + attempt.error);
    record.failed = true;
    return;
  }
  if (score.rounds.empty()) {
    if (!attempt.warning.empty()) cli::print_warning(module.name, contender.name + ": " + attempt.warning);
    score.output = measure(attempt.words);
  }
  score.rounds.push_back(static_cast<double>(attempt.time.count()));
  score.best = std::ranges::min(score.rounds);
}

/// A turn is a whole set, as in a build of many shaders. Repeating one module on the spot would let the branch
/// predictor learn it, and changing contenders after each would time the refilling of caches.
void run_round(std::span<const Contender> contenders, const ModuleSet& set, size_t round, SetRecords& records) {
  for (size_t turn = 0; turn < contenders.size(); ++turn) {
    const size_t who = (round + turn) % contenders.size();  // each goes first equally often
    for (size_t i = 0; i < set.modules.size(); ++i) {
      run(contenders[who], set.modules[i], records.modules[i], records.modules[i].scores[who]);
    }
  }
}

}  // namespace

Results race(std::span<const Contender> contenders, std::span<const ModuleSet> workload, size_t rounds) {
  Results results;
  for (const ModuleSet& set : workload) results.sets.push_back(blank_records(set, contenders.size()));
  for (size_t round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < workload.size(); ++i) run_round(contenders, workload[i], round, results.sets[i]);
  }
  for (SetRecords& set : results.sets) {
    results.failures += std::erase_if(set.modules, [](const Record& record) { return record.failed; });
  }
  std::erase_if(results.sets, [](const SetRecords& set) { return set.modules.empty(); });
  return results;
}

}  // namespace hone::bench
