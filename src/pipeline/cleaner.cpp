#include "pipeline/cleaner.h"

namespace hone {

void Cleaner::promote_and_clean() {
  promote();
  clean_at_ = 0;
  clean();
  function_.sweep();
}

bool Cleaner::clean() {
  // Real code settles in two or three rounds. The bound keeps time linear for code that yields one more find in each.
  constexpr unsigned max_rounds = 8;
  if (function_.epoch() == clean_at_) return false;
  unsigned round = 0;
  for (; round < max_rounds; ++round) {
    const uint64_t epoch = function_.epoch();
    const Progress progress = walk();
    // Promotion has only just seen new code, unless the walk has changed it.
    const bool is_worth_promoting = progress.may_free_locals && (clean_at_ != 0 || function_.epoch() != epoch);
    if (!(is_worth_promoting && promote()) && !progress.is_unsettled) break;
  }
  clean_at_ = function_.epoch();
  return round != 0;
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
  }
  return function_.epoch() != epoch;
}

Progress Cleaner::walk() {
  const Transformations permitted = steps_.permitted();
  using enum Transformation;
  Progress progress;
  if (permitted.has_any({Simplify, Algebraic, CombineAccessChains, DeadBranches, ValueNumbering}))
    steps_.run("simplify", function_, [&] { progress = simplify(function_, permitted); });
  if (permitted.has(DeadCode))
    steps_.run("dead-code", function_,
               [&] { progress.may_free_locals |= remove_dead_code(function_).may_free_locals; });
  steps_.run_if({MergeBlocks, BypassEmptyBlocks}, "merge-blocks", merge_blocks, function_, permitted);
  return progress;
}

}  // namespace hone
