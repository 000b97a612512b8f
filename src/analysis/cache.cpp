#include "analysis/cache.h"

#include "analysis/liveness.h"
#include "analysis/loops.h"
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
  if (!cached.result || cached.epoch != epoch) {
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

const Loops& loops(Function& function) {
  return refresh(function, cache_of(function).loops, function.epoch(), dominance(function), constructs(function));
}

const Liveness& liveness(Function& function) {
  return refresh(function, cache_of(function).liveness, function.epoch(), dominance(function), constructs(function));
}

void drop_analyses(Function& function) {
  if (!function.analyses) return;
  drop(function, function.analyses->dominance);
  drop(function, function.analyses->constructs);
  drop(function, function.analyses->local_uses);
  drop(function, function.analyses->loops);
  drop(function, function.analyses->liveness);
}

void verify_kept_analyses(const Function& function) {
  if (!std::ranges::equal(function.blocks(), structured_order(function))) {
    throw InternalError("the kept block order is stale");
  }
  const AnalysisCache* const cache = function.analyses;
  if (!cache) return;
  const Dominance tree(function);
  const Constructs nesting(function);
  const auto verify = [&]<class Analysis>(const Cached<Analysis>& cached, uint64_t epoch, const char* message,
                                          const auto&... inputs) {
    if (cached.epoch == epoch && *cached.result != Analysis(function, inputs...)) throw InternalError(message);
  };
  verify(cache->dominance, function.flow_epoch(), "the kept dominance is stale");
  verify(cache->constructs, function.flow_epoch(), "the kept constructs are stale");
  verify(cache->local_uses, function.epoch(), "the kept uses of locals are stale", tree);
  verify(cache->loops, function.epoch(), "the kept loops are stale", tree, nesting);
  verify(cache->liveness, function.epoch(), "the kept liveness is stale", tree, nesting);
}

}  // namespace hone
