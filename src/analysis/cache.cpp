#include "analysis/cache.h"

#include "ir/flow_editor.h"

namespace hone {
namespace {

AnalysisCache& cache_of(Function& function) {
  if (!function.analyses) function.analyses = function.arena().create<AnalysisCache>();
  return *function.analyses;
}

template <class Analysis>
void drop(Function& function, Cached<Analysis>& cached) {
  if (cached.result) function.arena().destroy(cached.result);
  cached = {};
}

template <class Analysis, class... Inputs>
const Analysis& refresh(Function& function, Cached<Analysis>& cached, uint64_t epoch, const Inputs&... inputs) {
  if (cached.epoch != epoch) {
    drop(function, cached);
    cached = {function.arena().create<Analysis>(function, inputs...), epoch};
    ++function.analyses->computations;
  }
  return *cached.result;
}

}  // namespace

const Dominance& dominance(Function& function) {
  return refresh(function, cache_of(function).dominance, function.flow_epoch());
}

const Constructs& constructs(Function& function) {
  return refresh(function, cache_of(function).constructs, function.flow_epoch());
}

const LocalUses& local_uses(Function& function) {
  return refresh(function, cache_of(function).local_uses, function.epoch(), dominance(function));
}

void drop_analyses(Function& function) {
  if (!function.analyses) return;
  drop(function, function.analyses->dominance);
  drop(function, function.analyses->constructs);
  drop(function, function.analyses->local_uses);
}

void verify_kept_analyses(const Function& function) {
  if (!std::ranges::equal(function.blocks(), structured_order(function))) {
    throw InternalError("the kept block order is stale");
  }
  const AnalysisCache* const cache = function.analyses;
  if (!cache) return;
  const Dominance fresh(function);
  if (cache->dominance.epoch == function.flow_epoch() && *cache->dominance.result != fresh) {
    throw InternalError("the kept dominance is stale");
  }
  if (cache->constructs.epoch == function.flow_epoch() && *cache->constructs.result != Constructs(function)) {
    throw InternalError("the kept constructs are stale");
  }
  if (cache->local_uses.epoch == function.epoch() && *cache->local_uses.result != LocalUses(function, fresh)) {
    throw InternalError("the kept uses of locals are stale");
  }
}

}  // namespace hone
