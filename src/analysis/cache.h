// Analyses on demand. Each is kept until the epoch that it depends on moves.
//
// A reference stays good until the same analysis is asked for again after such a move.
#pragma once

#include "analysis/constructs.h"
#include "analysis/dominance.h"
#include "analysis/local_uses.h"

namespace hone {

class Liveness;
class Loops;

template <class Analysis>
struct Cached {
  Analysis* result = nullptr;
  uint64_t epoch = 0;
};

struct AnalysisCache {
  Cached<Dominance> dominance;
  Cached<Constructs> constructs;
  Cached<LocalUses> local_uses;
  Cached<Loops> loops;
  Cached<Liveness> liveness;
  uint32_t computations = 0;  // how often any of them had to be worked out
};

const Dominance& dominance(Function& function);
const Constructs& constructs(Function& function);
const LocalUses& local_uses(Function& function);
const Loops& loops(Function& function);
const Liveness& liveness(Function& function);

/// Frees the memory of a function's analyses, when no pass will come back to it.
void drop_analyses(Function& function);

/// Works out each analysis that is still kept once more, and throws `InternalError` if the result differs.
void verify_kept_analyses(const Function& function);

}  // namespace hone
