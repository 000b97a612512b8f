// Skips a branch whose way is known from the way into its block: it tests a phi of constants, or repeats the test of
// the if that ends there.
//
//   Fold     p = phi(1, 2); if (p != 0) x                     =>    x
//   Choose   p = phi(true, false); if (p) {}  r = phi(a, b)   =>    r = phi(a, b) in the place of p
//   Leave    if (c) { a; p = true }  if (p) break;            =>    if (c) { a; break; }
//   Join     if (c) { a; p = true }  if (p) x else y          =>    if (c) { a; x } else { y }
//   Sink     if (c) { a; p = q }  if (p) x                    =>    if (c) { a; if (q) x }
//
// No code is copied, and each block is run by the same invocations together as before. That is why a branch after a
// loop is only ever folded or chosen: code that moved in front of a break would run once for each trip.
//
// All is planned first, on the graph as it is. Then the values of the blocks to be bypassed are routed through phis,
// and after that each new edge only has to give operands to the phis that it leads to.
#include "analysis/cache.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/flow_editor.h"
#include "passes/control_flow/block_exits.h"
#include "passes/control_flow/conditions.h"
#include "passes/control_flow/thread_plans.h"
#include "passes/debug/assignments.h"

namespace hone {
namespace {

class Threader {
 public:
  explicit Threader(Function& function) : function_(function), module_(function.module()), editor_(function) {}

  void run(const ThreadPlans& planned) {
    Vector<Value> phis(function_.arena());
    if (!planned.is_bypassed.empty())
      phis = route_values_through_edges(function_, dominance(function_), planned.is_bypassed);
    for (const ThreadPlan& plan : planned.plans) {
      switch (plan.form) {
        case ThreadPlan::Fold: keep_way(plan.block, plan.way); break;
        case ThreadPlan::Choose: choose(plan); break;
        case ThreadPlan::Leave: leave(plan); break;
        case ThreadPlan::Join: join(plan); break;
        case ThreadPlan::Sink: sink(plan); break;
      }
      note_fired(module_, plan.transformation);
    }
    editor_.finish();
    for (const Value phi : phis) remove_if_trivial(phi);
  }

 private:
  void keep_way(Block* block, bool way) { editor_.fold_branch(block, target_if(block, way)); }

  /// What `value` is for the invocations that enter the block by the edge at `position`.
  Value value_from(const ThreadPlan& plan, uint32_t position, Value value) {
    const bool way = plan.takes(position, true);
    if (is_phi_of(module_, plan.passage(way), value)) value = module_.operand(value, 0);
    if (is_phi_of(module_, plan.block, value)) return module_.operand(value, position);
    const bool is_condition = module_.block(value) == plan.block;
    return is_condition ? scalar_constant(module_, module_.type(value), way ? 1 : 0) : value;
  }

  /// The operands of the phis at the end of the way that the edge at `position` takes.
  Vector<Value> operands_from(const ThreadPlan& plan, uint32_t position) {
    const Edge arrival = plan.arrival(plan.takes(position, true));
    Vector<Value> operands(function_.arena());
    for (const Value phi : function_.phis(arrival.block)) {
      operands.push_back(value_from(plan, position, module_.operand(phi, arrival.position)));
    }
    return operands;
  }

  /// For an edge that is about to go around `skipped`. Before a branch, an assignment would hold on its other way too.
  void carry_assignments(const ThreadPlan& plan, uint32_t position, const Block* skipped) {
    if (!skipped) return;
    const Block* const from = plan.block->predecessor(position);
    for_each_assignment(function_, skipped, [&](Value debug) {
      const Value value = value_from(plan, position, module_.operand(debug, debug_operand::described));
      repeat_assignment(function_, debug, function_.terminator(from), from->successors.size() == 1 ? value : Value{});
    });
  }

  /// Sends the edge at `position` straight to the end of the plan's way.
  void go_around(const ThreadPlan& plan, uint32_t position, Block* end, Ids operands) {
    carry_assignments(plan, position, plan.block);
    carry_assignments(plan, position, plan.passage(plan.way));
    editor_.divert(plan.block, position, end, operands);
  }

  void choose(const ThreadPlan& plan) {
    const Edge kept = plan.arrival(true);
    for (const Value phi : function_.phis(kept.block)) {
      if (module_.operand(phi, kept.position) == module_.operand(phi, plan.arrival(false).position)) continue;
      const Value early = add_phi(function_, plan.block, module_.type(phi), {});
      function_.set_flags(early, module_[phi].flags & (obligations | permissions));
      for (uint32_t i = 0; i < plan.block->predecessors.size(); ++i) {
        const Value operand = module_.operand(phi, plan.arrival(plan.takes(i, true)).position);
        function_.set_operand(early, i, value_from(plan, i, operand));
      }
      function_.set_operand(phi, kept.position, early);
    }
    if (plan.passage(true)) lose_assignments_in(function_, plan.passage(true));
    if (plan.passage(false)) lose_assignments_at(function_, plan.passage(false), function_.terminator(plan.block));
    keep_way(plan.block, true);
  }

  void leave(const ThreadPlan& plan) {
    Block* const block = plan.block;
    Block* const header = block->merge_of;
    Block* const exit = plan.arrival(plan.way).block;
    bool decides_all = true;
    // Backward, since the last edge takes the place of one that goes.
    for (uint32_t i = block->predecessors.size(); i-- > 0;) {
      if (plan.takes(i, plan.way)) {
        go_around(plan, i, exit, operands_from(plan, i));
      } else {
        decides_all &= plan.takes(i, !plan.way);
      }
    }
    if (decides_all) keep_way(block, !plan.way);
    // A branch that leaves needs no merge.
    const bool has_one_arm = block->predecessors.size() == 1 && block->predecessor(0)->successors.size() == 1;
    if (has_one_arm && !is_switch(function_, header) && (header->if_true() == exit || header->if_false() == exit)) {
      editor_.clear_header(header);
    }
  }

  void join(const ThreadPlan& plan) {
    Block* const block = plan.block;
    if (plan.takes(0, false)) editor_.swap_targets(block);
    for (uint32_t i = 0; i < 2; ++i) {
      carry_assignments(plan, i, block);
      const Edge out = block->successors[i];
      for (const Value phi : function_.phis(out.block)) {
        function_.set_operand(phi, out.position, value_from(plan, i, module_.operand(phi, out.position)));
      }
    }
    Block* const merge = block->merge;
    editor_.clear_header(block);
    if (block->merge_of) editor_.set_merge(block->merge_of, merge);
    editor_.bypass(block);
  }

  void sink(const ThreadPlan& plan) {
    Block* const block = plan.block;
    Block* const merge = block->merge;
    const uint32_t position = plan.takes(0, plan.way) ? 0 : 1;
    const Vector<Value> operands = operands_from(plan, position);
    editor_.split_merge(merge);
    go_around(plan, position, merge, operands);
    editor_.set_merge(block->merge_of, merge);
  }

  void remove_if_trivial(Value phi) {
    if (module_[phi].has(Flag::Erased)) return;
    const std::span<const Value> operands = module_.operands(phi);
    if (std::ranges::count(operands, operands[0]) == std::ssize(operands)) function_.replace(phi, operands[0]);
  }

  Function& function_;
  Module& module_;
  FlowEditor editor_;
};

}  // namespace

void thread_branches(Function& function, Transformations permitted, Threading extent) {
  const ThreadPlans planned = plan_threading(function, permitted, extent);
  if (!planned.plans.empty()) Threader(function).run(planned);
}

}  // namespace hone
