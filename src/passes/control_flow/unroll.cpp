// Replaces a loop by a copy of its blocks for each trip.
//
//   for (i = 0; i < 2; ++i) { a(i); if (c) break; }    =>    loop once { a(0); if (c) break; a(1); if (c) break; }
//
// Each invocation runs what it ran before, together with the same others. This file chooses the loops. Outer loops go
// first, since their counters may be the bounds of inner ones, and the copies of those are looked at in another round.
#include "passes/control_flow/unroll.h"

#include "analysis/cache.h"
#include "analysis/loops.h"
#include "passes/calls/loop_exits.h"
#include "passes/control_flow/kernel_loops.h"
#include "passes/control_flow/trip_copier.h"
#include "passes/control_flow/unroll_costs.h"
#include "passes/transformation.h"

namespace hone {
namespace {

/// A round looks at the whole function, and pays for that as for one new instruction in so many blocks.
constexpr uint64_t blocks_per_unit_of_budget = 8;
constexpr uint64_t operands_per_unit_of_budget = 32;

class Unroller {
 public:
  Unroller(Function& function, Transformation reach, bool obeys_hints, const ValueSet* chosen, UnrollBudget& budget)
      : function_(function),
        module_(function.module()),
        reach_(reach),
        obeys_hints_(obeys_hints),
        chosen_(chosen),
        budget_(budget),
        plans_(function.arena()) {}

  void run() {
    while (std::ranges::any_of(function_.blocks(), [&](const Block* block) { return is_permitted(block); })) {
      plans_.clear();
      has_inner_loops_ = false;
      std::optional<KernelLoops> kernel_loops;
      if (module_.has(Feature::Structured)) {
        choose();
        route_values();
      } else {
        choose_in_kernel(kernel_loops.emplace(function_));
      }
      if (plans_.empty()) return;
      FlowEditor editor(function_);
      TripCopier copier(function_, editor, budget_.debug);
      for (const UnrollPlan& plan : plans_) {
        note_fired(module_, is_hinted(plan.loop.header) ? Transformation::UnrollHinted : reach_);
        copier.unroll(plan);
      }
      editor.finish();
      function_.sweep();
      if (!has_inner_loops_ || chosen_) return;
      pay_for_visits(function_.blocks().size());
    }
  }

  Vector<UnrollObstacle> find_obstacles() {
    Vector<UnrollObstacle> obstacles(function_.arena());
    Survey survey{loops(function_)};
    for (const Loop& loop : survey.loops.all()) obstacles.push_back(try_to_plan(loop, survey));
    return obstacles;
  }

 private:
  /// What a round knows about the function. Most rounds need only the loops.
  struct Survey {
    const Loops& loops;
    std::optional<UnrollCosts> costs{};
    std::optional<StuckValues> stuck{};
  };

  bool is_hinted(const Block* header) const {
    if (chosen_) return chosen_->contains(header->label);
    return obeys_hints_ && has_loop_hint(module_, header, spv::LoopControl::Unroll);
  }

  bool is_permitted(const Block* block) const {
    return block->continue_target && (reach_ != Transformation::UnrollHinted || is_hinted(block)) &&
           (chosen_ || !has_loop_hint(module_, block, spv::LoopControl::DontUnroll));
  }

  bool is_worth_it(const Loop& loop, UnrollCosts& costs) const {
    return is_hinted(loop.header) || (reach_ == Transformation::UnrollAll ? costs.pays(loop) : costs.shrinks(loop));
  }

  void choose() {
    Survey survey{loops(function_)};
    for (const Loop& loop : survey.loops.all()) {
      if (!plans_.empty() && plans_.back().loop.contains(loop.header)) {
        has_inner_loops_ |= is_permitted(loop.header);
      } else {
        try_to_plan(loop, survey);
      }
    }
  }

  UnrollObstacle try_to_plan(const Loop& loop, Survey& survey) {
    using enum UnrollObstacle;
    if (!is_permitted(loop.header)) return NotPermitted;
    if (!has_few_enough_trips(loop, is_hinted(loop.header))) return Trips;
    if (!survey.costs) survey.costs.emplace(function_, survey.loops, chosen_);
    if (!is_worth_it(loop, *survey.costs)) return Size;
    const std::optional<UnrollPlan> plan = plan_unrolling(function_, loop);
    if (!plan) return Structure;
    if (plan->has_many_ends && !survey.stuck) survey.stuck.emplace(function_);
    if (plan->has_many_ends && survey.stuck->any_leaves(loop)) return Structure;
    if (!take_from_budget(loop, cost_of_trip(*plan, survey.costs->size(loop)))) return Budget;
    plans_.push_back(*plan);
    return None;
  }

  void choose_in_kernel(KernelLoops& all_loops) {
    for (Block* header : function_.blocks()) {
      if (!is_permitted(header)) continue;
      if (all_loops.is_in_chosen_loop(header)) {
        has_inner_loops_ = true;
        continue;
      }
      // A kernel's loops may nest to any depth, so even to look at one has its price.
      if (budget_.code == 0) {
        budget_.refused_hint = true;
        break;
      }
      const std::optional<UnrollPlan> plan = all_loops.plan(header);
      pay_for_visits(all_loops.blocks_visited());
      if (!plan) continue;
      // At worst each value is stored, and then gets a phi with an operand for each exit.
      const uint64_t size = all_loops.size_of_trip();
      const uint64_t routing = size + size * plan->loop.exit_count / operands_per_unit_of_budget;
      if (!take_from_budget(plan->loop, size + (plan->has_many_ends ? routing : 0))) continue;
      all_loops.choose();
      plans_.push_back(*plan);
    }
    if (std::ranges::any_of(plans_, &UnrollPlan::has_many_ends)) all_loops.route_values(plans_);
  }

  void pay_for_visits(uint64_t blocks) { budget_.code -= std::min(budget_.code, blocks / blocks_per_unit_of_budget); }

  /// At worst each value of the loop gets a phi in the merge, and each phi there has an operand for each break.
  uint64_t cost_of_trip(const UnrollPlan& plan, uint64_t size) const {
    const Loop& loop = plan.loop;
    const uint64_t copies = size + loop.end - loop.header->index;
    if (!plan.has_many_ends) return copies;
    uint64_t phis = size;
    for ([[maybe_unused]] const Value phi : function_.phis(loop.header->merge)) ++phis;
    return copies + phis * loop.header->merge->predecessors.size() / operands_per_unit_of_budget;
  }

  bool take_from_budget(const Loop& loop, uint64_t size) {
    // Half is kept for the loops that were asked for.
    const uint64_t reserved = is_hinted(loop.header) ? 0 : UnrollBudget::initial / 2;
    const uint64_t trips = loop.trips.greatest;
    // The merge's phis need an operand for each copy of each break.
    const uint64_t breaks = loop.exit_count - (loop.test.passes.is_exact() && loop.exit_count > 0 ? 1 : 0);
    if (budget_.code <= reserved || trips > (budget_.code - reserved) / size ||
        breaks * trips + loop.exit_count >= max_phi_predecessors / 2) {
      budget_.refused_hint |= is_hinted(loop.header);
      return false;
    }
    budget_.code -= trips * size;
    return true;
  }

  /// Where several copies can be the last, what they compute for the code after the loop has to meet in phis.
  void route_values() {
    if (std::ranges::none_of(plans_, &UnrollPlan::has_many_ends)) return;
    Vector<bool> is_chosen(function_.arena(), function_.blocks().size());
    for (const UnrollPlan& plan : plans_) is_chosen[plan.loop.header->index] = plan.has_many_ends;
    if (route_values_through_merges(function_, constructs(function_), is_chosen)) return;
    plans_.erase_if([](const UnrollPlan& plan) { return plan.has_many_ends; });
  }

  Function& function_;
  Module& module_;
  Transformation reach_;    // the widest of the three that is permitted
  bool obeys_hints_;        // or else leaves them to the driver
  const ValueSet* chosen_;  // if there are such labels, they take the place of the hints
  UnrollBudget& budget_;
  Vector<UnrollPlan> plans_;
  bool has_inner_loops_ = false;
};

Unroller unroller_for(Function& function, Transformations permitted, UnrollBudget& budget) {
  using enum Transformation;
  // The costs of loops without a hint are known only for shaders.
  const Transformation reach = !function.module().has(Feature::Structured) ? UnrollHinted
                               : permitted.has(UnrollAll)                  ? UnrollAll
                               : permitted.has(UnrollSmaller)              ? UnrollSmaller
                                                                           : UnrollHinted;
  return {function, reach, permitted.has_any({UnrollHinted, UnrollAll}), nullptr, budget};
}

}  // namespace

void unroll_loops(Function& function, Transformations permitted, UnrollBudget& budget) {
  unroller_for(function, permitted, budget).run();
}

Vector<UnrollObstacle> find_unroll_obstacles(Function& function, Transformations permitted) {
  using enum Transformation;
  if (!permitted.has_any({UnrollHinted, UnrollSmaller, UnrollAll}))
    return {function.arena(), loops(function).all().size(), UnrollObstacle::NotPermitted};
  UnrollBudget budget;
  return unroller_for(function, permitted, budget).find_obstacles();
}

void unroll_chosen_loops(Function& function, const ValueSet& labels, UnrollBudget& budget) {
  Unroller(function, Transformation::UnrollHinted, true, &labels, budget).run();
}

}  // namespace hone
