// Edges may leave a kernel's loop for any number of blocks, and paths from these may join anywhere. So there is no one
// merge whose phis could collect the values of the last trip. A local does that, and promotion finds the joins:
//
//   loop { x = ...; if (c) goto a; ... }  use(x)    =>    loop { x = ...; v = x; if (c) goto a; ... }  use(v)
#include "passes/control_flow/kernel_loops.h"

#include "analysis/cache.h"
#include "ir/builder.h"
#include "passes/control_flow/unroll_costs.h"
#include "passes/debug/debug_values.h"

namespace hone {

KernelLoops::KernelLoops(Function& function)
    : function_(function),
      module_(function.module()),
      dominance_(dominance(function)),
      ranges_(function, dominance_),
      members_(function.arena()),
      owners_(function.arena(), function.blocks().size()),
      is_chosen_(function.arena(), function.blocks().size()) {
  // The loops in it never overlap, so it never moves.
  members_.reserve(function.blocks().size());
}

std::optional<UnrollPlan> KernelLoops::plan(Block* header) {
  members_.truncate(chosen_members_);
  const auto comes_back = [&](Edge edge) { return is_back_edge(edge.block, header); };
  if (std::ranges::count_if(header->predecessors, comes_back) != 1) return std::nullopt;
  Block* const latch = std::ranges::find_if(header->predecessors, comes_back)->block;
  if (!dominance_.dominates(header, latch) || !phis_are_well_typed(function_, header)) return std::nullopt;

  find_members(header, latch);
  Loop loop = {header, latch, members_.back()->index + 1};
  if (!find_exits(loop) || !has_few_enough_trips(loop, true)) return std::nullopt;
  loop.trips.greatest = loop.test.passes.greatest;
  return UnrollPlan{
      .loop = loop, .has_many_ends = loop.exit_count > 1 || !loop.test.passes.is_exact(), .blocks = last_members()};
}

void KernelLoops::find_members(Block* header, Block* latch) {
  const auto add = [&](Block* block) {
    if (std::exchange(owners_[block->index], header) != header) members_.push_back(block);
  };
  add(header);
  add(latch);
  for (uint32_t i = chosen_members_ + 1; i < members_.size(); ++i) {
    for (const Edge edge : members_[i]->predecessors) add(edge.block);
  }
  std::ranges::sort(std::span(members_).subspan(chosen_members_), {}, &Block::index);
}

// Counts them, and finds the test among those that every trip passes. Returns false if a cycle has two ways in.
bool KernelLoops::find_exits(Loop& loop) {
  TripCounter counter(function_, dominance_, ranges_);
  for (Block* block : last_members()) {
    const bool can_be_test =
        module_.op(function_.terminator(block)) == Op::BranchConditional && dominance_.dominates(block, loop.latch);
    for (uint32_t i = 0; i < block->successors.size(); ++i) {
      const Block* const next = block->successor(i);
      if (owners_[next->index] == loop.header) {
        if (is_back_edge(block, next) && !dominance_.dominates(next, block)) return false;
        continue;
      }
      ++loop.exit_count;
      if (!can_be_test) continue;
      const LoopTest test = {block, block->successor(1 - i), counter.count_passes(loop.header, {block, 1 - i})};
      if (test.passes.greatest < loop.test.passes.greatest) loop.test = test;
    }
  }
  return true;
}

uint64_t KernelLoops::size_of_trip() const {
  uint64_t size = 0;
  for (const Block* block : last_members()) {
    ++size;
    for (const Value value : function_.instructions(block)) size += is_debug(module_.op(value)) ? 0 : 1;
    for (const Edge edge : block->successors) {
      if (owners_[edge.block->index] == owners_[block->index]) continue;
      for ([[maybe_unused]] const Value phi : function_.phis(edge.block)) ++size;
    }
  }
  return size;
}

void KernelLoops::choose() {
  is_chosen_[members_[chosen_members_]->index] = true;
  chosen_members_ = members_.size();
}

const Block* KernelLoops::chosen_around(const Block* block) const {
  const Block* const header = block ? owners_[block->index] : nullptr;
  return header && is_chosen_[header->index] ? header : nullptr;
}

Block* KernelLoops::place_of(Use use) const {
  Block* const block = module_.block(use.user);
  return module_.op(use.user) == Op::Phi ? block->predecessor(use.position) : block;
}

Value KernelLoops::variable_for(Value value, ValueMap<Value>& variables) {
  if (variables[value]) return variables[value];
  variables.set(value, add_variable(function_, module_.type(value)));
  const Value next = module_.op(value) == Op::Phi ? function_.body(module_.block(value)) : module_[value].next();
  Builder::before(function_, next).store(variables[value], value);
  return variables[value];
}

void KernelLoops::route_values(Vector<UnrollPlan>& plans) {
  for (const UnrollPlan& plan : plans) is_chosen_[plan.loop.header->index] = plan.has_many_ends;
  const auto loop_of = [&](Value value) { return chosen_around(module_.block(value)); };
  Vector<Use> uses(function_.arena());
  for (const Block* block : function_.blocks()) {
    for (const Value user : function_.instructions(block)) {
      module_.for_each_operand(module_[user], [&](Value value, uint32_t position) {
        const Block* const header = loop_of(value);
        if (!header || header == chosen_around(place_of({user, position}))) return;
        if (!is_debug(module_.op(user)) && !can_phi(module_, module_.type(value))) is_chosen_[header->index] = false;
        uses.push_back({user, position});
      });
    }
  }
  plans.erase_if([&](const UnrollPlan& plan) { return plan.has_many_ends && !is_chosen_[plan.loop.header->index]; });

  ValueMap<Value> variables(module_);
  for (const Use use : uses) {
    const Value value = module_.operand(use.user, use.position);
    if (!loop_of(value)) continue;
    if (is_debug(module_.op(use.user))) {
      lose_value(function_, use.user);
      continue;
    }
    const Value variable = variable_for(value, variables);
    const Value position = module_.op(use.user) == Op::Phi ? function_.body(place_of(use)) : use.user;
    function_.set_operand(use.user, use.position, Builder::before(function_, position).load(variable));
  }
}

}  // namespace hone
