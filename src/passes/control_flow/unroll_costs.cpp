// Drivers unroll too, and know their machine. So without a hint a loop goes only if that costs next to nothing, or if
// it lets a local array leave memory, on which later passes can build.
#include "passes/control_flow/unroll_costs.h"

#include "analysis/cache.h"
#include "ir/constants.h"
#include "ir/effects.h"

namespace hone {
namespace {

constexpr uint64_t max_trips_without_hint = 32;
constexpr uint64_t short_unrolled_size = 32;
constexpr uint64_t max_size_to_free_array = 256;
constexpr uint64_t max_estimated_size = 512;

constexpr uint32_t size_of_fork = 5;  // the branch and its merge, two labels, and the branch that ends an arm
constexpr uint32_t size_of_loop = 2;

uint64_t about_as_large_as(uint64_t size) { return size + size / 4; }

}  // namespace

bool has_few_enough_trips(const Loop& loop, bool is_hinted) {
  const TripCount passes = loop.test.passes;
  if (passes.greatest <= max_trips_without_hint) return true;
  // A hint is not about a bound that merely follows from the width of the counter.
  return is_hinted && passes.greatest != TripCount::unbounded &&
         passes.greatest - passes.least <= std::max(passes.least, 2 * max_trips_without_hint);
}

UnrollCosts::UnrollCosts(Function& function, const Loops& loops, const ValueSet* chosen)
    : function_(function),
      module_(function.module()),
      loops_(loops),
      chosen_(chosen),
      size_before_(function.arena(), function.blocks().size() + 1),
      levels_(module_),
      is_freed_(module_) {
  uint32_t measured = 0;
  for (const Loop& loop : loops.all()) {
    if (loop.header->index < measured || !is_considered(loop)) continue;
    measure(loop);
    measured = loop.end;
  }
}

bool UnrollCosts::is_considered(const Loop& loop) const {
  return has_few_enough_trips(loop, has_loop_hint(module_, loop.header, spv::LoopControl::Unroll) ||
                                        (chosen_ && chosen_->contains(loop.header->label)));
}

void UnrollCosts::measure(const Loop& outermost) {
  const Loop* next_loop = &outermost;
  for (uint32_t index = outermost.header->index; index < outermost.end; ++index) {
    const Block* const block = function_.blocks()[index];
    if (next_loop != std::to_address(loops_.all().end()) && next_loop->header == block) {
      const Loop& loop = *next_loop++;
      if (is_considered(loop) && !has_loop_hint(module_, block, spv::LoopControl::DontUnroll)) {
        for (const Induction& induction : loops_.inductions(loop)) {
          levels_.set(induction.phi,
                      std::min({index + 1, folding_level(induction.start), folding_level(induction.step)}));
        }
      }
    }
    uint32_t size = block->is_loop() ? size_of_loop : 0;
    for (const Value value : function_.instructions(block)) {
      size += size_of(value, block);
      if (effect(module_.op(value)) != Effect::Pure) continue;
      uint32_t level = UINT32_MAX;
      for (const Value operand : module_.operands(value)) level = std::min(level, folding_level(operand));
      if (level != 0) levels_.set(value, level);
    }
    size_before_[index + 1] = size_before_[index] + size;
  }
}

uint32_t UnrollCosts::size_of(Value value, const Block* block) const {
  const Op op = module_.op(value);
  if (op == Op::BranchConditional || op == Op::Switch)
    return size_of_fork + 2 * (std::max(block->successors.size(), 2U) - 2);
  return op == Op::Branch || is_debug(op) ? 0 : 1;
}

uint32_t UnrollCosts::folding_level(Value value) const {
  return is_constant(module_.op(value)) ? UINT32_MAX : levels_[value];
}

bool UnrollCosts::pays(const Loop& loop) {
  const uint64_t now = size(loop);
  const uint64_t up_to_test = size_before_[loop.test.block->index + 1] - size_before_[loop.header->index];
  if (loop.trips.greatest * now + up_to_test <= about_as_large_as(now)) return true;
  if (now > max_estimated_size) return false;
  const Estimate after = estimate(loop);
  return after.size <=
         std::max(after.frees_array ? max_size_to_free_array : short_unrolled_size, about_as_large_as(now));
}

bool UnrollCosts::shrinks(const Loop& loop) {
  const uint64_t now = size(loop);
  const uint64_t up_to_test = size_before_[loop.test.block->index + 1] - size_before_[loop.header->index];
  return loop.trips.greatest * now + up_to_test <= now || (now <= max_estimated_size && estimate(loop).size <= now);
}

// Inner loops whose tests will fold count as unrolled too.
UnrollCosts::Estimate UnrollCosts::estimate(const Loop& loop) {
  struct Level {
    const Loop* loop;
    uint64_t entries;  // how many copies of the whole loop there will be
  };
  const uint64_t limit = about_as_large_as(max_estimated_size);
  Vector<Level> nest(function_.arena(), 1, {&loop, 1});
  const auto copies_of = [&](const Block* block) {
    const auto [around, entries] = nest.back();
    return entries * (around->trips.greatest + (block->index <= around->test.block->index ? 1 : 0));
  };
  const auto folds = [&](Value value) {
    return folds_in(loop, module_.op(value) == Op::BranchConditional ? module_.operand(value, 0) : value);
  };

  Estimate result;
  const Loop* next_loop = &loop + 1;
  for (uint32_t index = loop.header->index; index < loop.end && result.size <= limit; ++index) {
    const Block* const block = function_.blocks()[index];
    while (!nest.back().loop->contains(block)) nest.pop_back();
    if (next_loop != std::to_address(loops_.all().end()) && next_loop->header == block) {
      const Loop& inner = *next_loop++;
      if (inner.trips.greatest <= max_trips_without_hint && folds(function_.terminator(inner.test.block)))
        nest.push_back({&inner, copies_of(block)});
    }
    const uint64_t copies = copies_of(block);
    if (copies > limit) return {.size = copies};
    const bool loses_phis = block == nest.back().loop->header;
    if (block->is_loop() && !loses_phis) result.size += copies * size_of_loop;
    for (const Value value : function_.instructions(block)) {
      if (folds(value) || (loses_phis && module_.op(value) == Op::Phi)) continue;
      result.size += copies * size_of(value, block);
      result.frees_array = result.frees_array || frees_array(loop, value);
    }
  }
  return result;
}

bool UnrollCosts::frees_array(const Loop& loop, Value chain) {
  if (!is_access_chain(module_.op(chain)) || !function_.has_variables()) return false;
  const Value variable = root_pointer(module_, chain);
  const std::span<const Value> indices = module_.operands(chain).subspan(1);
  const auto becomes_constant = [&](Value index) { return !is_constant(module_.op(index)) && folds_in(loop, index); };
  if (!module_.block(variable) || std::ranges::none_of(indices, becomes_constant)) return false;
  if (!std::exchange(knows_freed_arrays_, true)) find_freed_arrays();
  return is_freed_[variable] != 0;
}

void UnrollCosts::find_freed_arrays() {
  const LocalUses& all = local_uses(function_);
  for (const Local& local : all.locals) is_freed_.set(local.variable, local.escapes ? 0 : 1);
  for (const LocalUse& use : all.uses) {
    if (use.kind != LocalUse::Chain) continue;
    for (const Value index : module_.operands(use.user).subspan(1)) {
      if (folding_level(index) == 0) is_freed_.set(all.locals[use.local].variable, 0);
    }
  }
}

}  // namespace hone
