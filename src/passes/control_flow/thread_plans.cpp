#include "passes/control_flow/thread_plans.h"

#include <bit>

#include "analysis/cache.h"
#include "ir/constants.h"
#include "ir/flow_editor.h"
#include "ir/types.h"
#include "passes/control_flow/conditions.h"

namespace hone {
namespace {

constexpr uint32_t max_threaded_predecessors = 64;
// A value gets a phi for each bypassed block in a row that it passes. The next run goes on where this one stops.
constexpr uint8_t max_bypassed_in_a_row = 16;
constexpr unsigned max_sunk_levels = 3;  // each takes a run
constexpr unsigned max_sunk_phis = 4;

class ThreadPlanner {
 public:
  ThreadPlanner(Function& function, Transformations permitted, Threading extent)
      : function_(function),
        module_(function.module()),
        permitted_(permitted),
        extent_(extent),
        result_{Vector<ThreadPlan>(function.arena()), Vector<bool>(function.arena())},
        states_(function.arena()) {}

  ThreadPlans run() {
    for (Block* block : function_.blocks()) {
      const uint32_t count = block->predecessors.size();
      if (count < 2 || count > max_threaded_predecessors || !branch_condition(function_, block)) continue;
      if (block->is_loop() || state(block).is_disturbed) continue;
      ThreadPlan plan{.block = block};
      if (find_takers(plan) && has_only_forward_edges(block) && find_form(plan)) accept(plan);
    }
    return std::move(result_);
  }

 private:
  struct State {
    bool is_disturbed = false;  // an earlier plan changes the edges into it
    uint8_t bypassed_in_a_row = 0;
  };

  State state(const Block* block) const { return states_.empty() ? State{} : states_[block->index]; }

  bool is_if(const Block* header) const {
    return header && header->header == Header::Selection && branch_condition(function_, header);
  }

  static bool has_only_forward_edges(const Block* block) {
    return std::ranges::none_of(block->predecessors, [&](Edge edge) { return is_back_edge(edge.block, block); }) &&
           std::ranges::none_of(block->successors, [&](Edge edge) { return is_back_edge(block, edge.block); });
  }

  /// What `asked` comes to for the invocations that enter `block` by one edge.
  Predicate on_edge(Predicate asked, const Block* block, uint32_t position) const {
    for (Value* side : {&asked.left, &asked.right}) {
      if (is_phi_of(module_, block, *side)) *side = module_.operand(*side, position);
    }
    if (asked.comparison) return asked;
    Predicate inner = predicate_of(module_, asked.left);
    inner.is_negated ^= asked.is_negated;
    return inner;
  }

  bool repeats_branch_of(const Block* fork, const Predicate& asked) const {
    const Value condition = fork ? branch_condition(function_, fork) : Value{};
    return condition && predicate_of(module_, condition).asks_the_same(asked);
  }

  std::optional<bool> way_from(const Block* block, uint32_t position, const Predicate& asked) {
    if (const std::optional<bool> outcome = constant_outcome(module_, asked)) return outcome;
    const Block* const fork = block->merge_of ? block->merge_of : dominance(function_).parent(block);
    if (!repeats_branch_of(fork, asked)) return std::nullopt;
    const std::optional<bool> way = way_taken(dominance(function_), fork, block, position);
    const bool is_opposite = predicate_of(module_, branch_condition(function_, fork)).is_negated != asked.is_negated;
    return way ? std::optional(*way != is_opposite) : std::nullopt;
  }

  /// Returns whether there is any.
  bool find_takers(ThreadPlan& plan) {
    const Block* const block = plan.block;
    const Predicate asked = predicate_of(module_, branch_condition(function_, block));
    if (!is_phi_of(module_, block, asked.left) && !is_phi_of(module_, block, asked.right)) {
      if (!repeats_branch_of(block->merge_of, asked)) return false;
      plan.transformation = Transformation::MergeIfs;
    }
    if (!permitted_.has(plan.transformation)) return false;
    for (uint32_t i = 0; i < block->predecessors.size(); ++i) {
      if (const auto way = way_from(block, i, on_edge(asked, block, i))) plan.takers[*way ? 1 : 0] |= uint64_t{1} << i;
    }
    return (plan.takers[0] | plan.takers[1]) != 0;
  }

  static bool knows_all(const ThreadPlan& plan) {
    return static_cast<uint32_t>(std::popcount(plan.takers[0] | plan.takers[1])) == plan.block->predecessors.size();
  }

  Block* find_passage(const Block* block, bool way) const {
    Block* const next = target_if(block, way);
    const bool is_own = !next->is_exit() || next == block->merge;
    return is_own && only_passes_on(function_, next) && !is_back_edge(next, next->successor(0)) ? next : nullptr;
  }

  bool find_form(ThreadPlan& plan) {
    const auto settle_on = [&](ThreadPlan::Form form, bool way) {
      plan.form = form;
      plan.way = way;
      return true;
    };
    plan.passages = {find_passage(plan.block, false), find_passage(plan.block, true)};
    if (knows_all(plan)) {
      if (plan.takers[0] == 0 || plan.takers[1] == 0) {
        const bool way = plan.takers[1] != 0;
        return !needs_edge_from(plan.block, target_if(plan.block, !way)) && settle_on(ThreadPlan::Fold, way);
      }
      if (can_choose(plan)) return settle_on(ThreadPlan::Choose, true);
    }
    if (!can_bypass(plan.block)) return false;
    for (const bool way : {true, false}) {
      if (can_leave(plan, way)) return settle_on(ThreadPlan::Leave, way);
    }
    if (!ends_two_arms(plan.block)) return false;
    if (knows_all(plan)) return can_join(plan) && settle_on(ThreadPlan::Join, true);
    const bool way = plan.takers[1] != 0;
    return can_sink(plan, way) && settle_on(ThreadPlan::Sink, way);
  }

  bool can_choose(const ThreadPlan& plan) const {
    const Block* const join = plan.arrival(true).block;
    if (join != plan.arrival(false).block) return false;
    for (const Value phi : function_.phis(join)) {
      if (!can_phi(module_, module_.type(phi))) return false;
      for (const bool way : {true, false}) {
        const Value operand = module_.operand(phi, plan.arrival(way).position);
        const bool comes_too_late = module_.block(operand) == plan.block && module_.op(operand) != Op::Phi;
        if (comes_too_late && operand != branch_condition(function_, plan.block)) return false;
      }
    }
    return true;
  }

  /// Whether a block holds nothing but phis, its branch, and perhaps `condition`.
  bool only_computes(const Block* block, Value condition) const {
    Value at = skip_debug(module_, function_.body(block));
    if (at == condition) at = skip_debug(module_, module_[at].next());
    return at == function_.terminator(block);
  }

  bool can_bypass(const Block* block) {
    if (!only_computes(block, branch_condition(function_, block))) return false;
    for (const Value phi : function_.phis(block)) {
      if (!can_phi(module_, module_.type(phi))) return false;
    }
    return state(dominance(function_).parent(block)).bypassed_in_a_row < max_bypassed_in_a_row;
  }

  /// No two edges may join the same pair, and a case is no place to break from.
  bool can_divert(const Block* from, const Block* to) const {
    return !is_switch(function_, from) && std::ranges::count(from->successors, to, &Edge::block) == 0;
  }

  bool can_leave(const ThreadPlan& plan, bool way) const {
    const Block* const block = plan.block;
    const Block* const header = block->merge_of;
    if (!module_.has(Feature::Structured) || !header || header->is_loop() || plan.takers[way ? 1 : 0] == 0)
      return false;
    if (!knows_all(plan) && (extent_ == Threading::Whole || block->predecessors.size() != 2)) return false;

    const Block* const exit = plan.arrival(way).block;
    const Block* const left = exit->merge_of ? exit->merge_of : exit->continue_of;
    // There is no break through two levels of switch, and none at all from an if.
    if (!exit->is_exit() || !(left->is_loop() || (is_switch(function_, left) && is_if(header)))) return false;
    // Invocations need not reconverge at a continue target, so all that continue must have been together already.
    const bool leave_together = knows_all(plan) && is_if(header) && std::has_single_bit(plan.takers[way ? 1 : 0]);
    if (!exit->merge_of && !leave_together) return false;
    if (exit->predecessors.size() > max_phi_predecessors / max_threaded_predecessors) return false;
    for (uint32_t i = 0; i < block->predecessors.size(); ++i) {
      if (plan.takes(i, way) && !can_divert(block->predecessor(i), exit)) return false;
    }
    return true;
  }

  /// Whether each of the two edges into `block` brings all the invocations that are left of one arm of an if.
  bool ends_two_arms(const Block* block) {
    if (block->predecessors.size() != 2) return false;
    const Block* const header = block->merge_of;
    // A kernel's loop would lose its hints with the block.
    if (!module_.has(Feature::Structured)) return !block->continue_of && !(header && header->is_loop());
    if (!is_if(header) || !is_if(block)) return false;
    const auto ends_arm = [&](Edge edge) { return edge.block == header || edge.block->successors.size() == 1; };
    const std::optional<bool> first = way_taken(dominance(function_), header, block, 0);
    const std::optional<bool> second = way_taken(dominance(function_), header, block, 1);
    return first && second && *first != *second && std::ranges::all_of(block->predecessors, ends_arm);
  }

  bool can_join(const ThreadPlan& plan) const {
    const Block* const block = plan.block;
    for (uint32_t i = 0; i < 2; ++i) {
      const Block* const target = target_if(block, plan.takes(i, true));
      if (!can_divert(block->predecessor(i), target) || needs_edge_from(block, target)) return false;
    }
    const Value hints = block->merge_of ? block->merge_of->hints : Value{};
    return !block->hints || (hints && same_instruction(module_[hints], module_[block->hints]));
  }

  /// Whether a branch on `flag` at the end of `block` would join the if that ends there, at once or by sinking further.
  bool would_join(const Block* block, Value flag) const {
    for (unsigned level = 0; level < max_sunk_levels; ++level) {
      if (block->predecessors.size() != 2 || !is_if(block->merge_of) || !only_computes(block, flag)) return false;
      if (repeats_branch_of(block->merge_of, predicate_of(module_, flag))) return true;
      if (!is_phi_of(module_, block, flag)) return false;
      const auto is_known = [&](uint32_t position) { return is_constant(module_.op(module_.operand(flag, position))); };
      if (is_known(0) == is_known(1)) return is_known(0);
      const uint32_t inner = is_known(0) ? 1 : 0;
      flag = module_.operand(flag, inner);
      block = block->predecessor(inner);
    }
    return false;
  }

  /// Sinking pays only where it leads to a join, and gives each phi of the merge a twin.
  bool can_sink(const ThreadPlan& plan, bool way) {
    const Block* const block = plan.block;
    const Block* const merge = block->merge;
    if (!module_.has(Feature::Structured) || plan.arrival(way).block != merge || merge->is_loop()) return false;
    const Value condition = branch_condition(function_, block);
    const uint32_t position = plan.takes(0, way) ? 1 : 0;
    if (!is_phi_of(module_, block, condition)) return false;
    if (!would_join(block->predecessor(position), module_.operand(condition, position))) return false;
    unsigned phis = 0;
    for ([[maybe_unused]] const Value phi : function_.phis(merge)) ++phis;
    if (phis > max_sunk_phis) return false;
    // One run can double the depth.
    return constructs(function_).max_depth() < max_nesting_depth / 2;
  }

  void accept(const ThreadPlan& plan) {
    const Block* const block = plan.block;
    result_.plans.push_back(plan);
    states_.resize(function_.blocks().size());
    // Joining keeps the edges into the merge in their places, so a row of ifs goes in one run.
    const bool spares_merge = plan.form == ThreadPlan::Join && module_.has(Feature::Structured);
    for (const Block* next :
         {block->if_true(), block->if_false(), plan.arrival(true).block, plan.arrival(false).block, block->merge}) {
      if (next && !(spares_merge && next == block->merge)) states_[next->index].is_disturbed = true;
    }
    if (plan.form == ThreadPlan::Fold || plan.form == ThreadPlan::Choose) return;

    result_.is_bypassed.resize(states_.size());
    const Block* const passage = plan.form == ThreadPlan::Join ? nullptr : plan.passage(plan.way);
    for (const Block* bypassed : {block, passage}) {
      if (!bypassed) continue;
      result_.is_bypassed[bypassed->index] = true;
      states_[bypassed->index].bypassed_in_a_row = state(dominance(function_).parent(bypassed)).bypassed_in_a_row + 1;
    }
  }

  Function& function_;
  Module& module_;
  Transformations permitted_;
  Threading extent_;
  ThreadPlans result_;
  Vector<State> states_;  // by index; empty until there is a plan
};

}  // namespace

ThreadPlans plan_threading(Function& function, Transformations permitted, Threading extent) {
  return ThreadPlanner(function, permitted, extent).run();
}

}  // namespace hone
