#include "pipeline/cleaner.h"

#include "passes/memory/forward_locals.h"

namespace hone {

void Cleaner::promote_and_clean() {
  promote();
  clean_at_ = 0;
  clean();
  function_.sweep();
}

bool Cleaner::clean(Transformations withheld) {
  using enum Transformation;
  // Real code settles in two or three rounds. The bound keeps time linear for code that yields one more find in each.
  constexpr unsigned max_rounds = 8;
  constexpr unsigned share_that_is_much = 8;
  const Transformations permitted = steps_.permitted() - withheld;
  const bool is_just_promoted = clean_at_ == 0;
  const uint32_t size = function_.size();
  bool has_promoted = false;
  for (unsigned round = 0; round < max_rounds && function_.epoch() != clean_at_; ++round) {
    const uint64_t epoch = function_.epoch();
    Progress progress;
    if (permitted.has_any({Simplify, Algebraic, CombineAccessChains, DeadBranches, ValueNumbering}))
      steps_.run("simplify", function_, [&] { progress = simplify(function_, permitted); });
    if (function_.epoch() == epoch && round > 0 && !has_promoted) break;
    if (permitted.has(DeadCode))
      steps_.run("dead-code", function_,
                 [&] { progress.may_free_locals |= remove_dead_code(function_).may_free_locals; });
    steps_.run_if({MergeBlocks, BypassEmptyBlocks}, "merge-blocks", merge_blocks, function_, permitted);

    const bool is_news = progress.may_free_locals && (!is_just_promoted || function_.epoch() != epoch);
    if (is_news && promote()) {
      has_promoted = true;
    } else if (!progress.is_unsettled) {
      break;
    }
  }
  clean_at_ = function_.epoch();
  return has_promoted || function_.size() < size - size / share_that_is_much;
}

// Returns whether it changed anything.
bool Cleaner::promote() {
  using enum Transformation;
  if (!function_.has_variables()) return false;
  const uint64_t epoch = function_.epoch();
  const bool promotes_members = steps_.permits(PromoteLocals) && steps_.permits(ConvertAccessChains);
  steps_.run_if({SplitLocals}, "split-locals", split_locals, function_, promotes_members, split_budget_);
  if (steps_.permits(PromoteLocals)) {
    steps_.run("promote-locals", function_, [&] { promote_locals(function_, promotes_members); });
  } else {
    steps_.run_if({ConvertAccessChains}, "convert-access-chains", convert_local_access_chains, function_);
    steps_.run_if({ForwardInBlocks, ForwardSingleStores}, "forward-locals", forward_locals, function_,
                  steps_.permitted());
  }
  return function_.epoch() != epoch;
}

}  // namespace hone
