// Gives nested and neighbouring discards one condition. A discard is a kill, a terminate or a demote.
//
//   if (a) { x; if (b) discard; y }       =>    x; if (a && b) discard; y
//   if (a) discard; x; if (b) discard;    =>    x; if (a || b) discard;
//   if (a) discard; else { x }            =>    if (a) discard; x
//
// One branch around one discard is what drivers turn into their conditional discard. The same invocations are
// discarded by the same opcode, and x and y hold only what may be speculated, so no effect and nothing that sees other
// invocations changes sides.
#include "ir/constants.h"
#include "passes/control_flow/branches.h"
#include "passes/control_flow/conditions.h"
#include "passes/control_flow/flattener.h"
#include "passes/control_flow/selects.h"

namespace hone {
namespace {

// More than an if may cost: a discard splits the block that a driver schedules.
constexpr unsigned max_work_around_discard = 24;

bool has_discarding_block(const Function& function) {
  const Module& module = function.module();
  return std::ranges::any_of(function.blocks(), [&](const Block* block) {
    if (block->successors.size() > 1 || block->is_exit()) return false;
    const Op first = module.op(skip_debug(module, function.first(block)));
    return first == Op::Kill || first == Op::TerminateInvocation || first == Op::DemoteToHelperInvocation;
  });
}

class DiscardCombiner {
 public:
  explicit DiscardCombiner(Function& function)
      : function_(function),
        module_(function.module()),
        editor_(function),
        flattener_(function, editor_, Flattener::Guards::OneInEachArm) {}

  void run() {
    for (Block* block : reversed(function_.blocks())) {
      if (const DiscardGuard guard = find_discarding_arm(function_, block)) {
        if (guard.discard != Op::DemoteToHelperInvocation) end_at_other_arm(guard);
        join_next(guard);
      } else {
        flatten_around_guards(block);
      }
    }
    editor_.finish();
  }

 private:
  /// All that survive a kill take the other arm, so that can as well follow the if.
  void end_at_other_arm(const DiscardGuard& guard) {
    Block* const other = target_if(guard.header, !guard.way);
    const Block* const merge = guard.header->merge;
    if (other->is_exit() || other->continue_of || merge->predecessors.size() != 1) return;
    if (merge->predecessor(0)->successors.size() != 1) return;
    editor_.set_merge(guard.header, other);
    note_fired(module_, Transformation::ConditionalDiscard);
  }

  void flatten_around_guards(Block* header) {
    const std::optional<Diamond> diamond = flattener_.find_diamond(header, max_work_around_discard);
    if (!diamond || !(diamond->if_true.guard || diamond->if_false.guard)) return;
    flattener_.flatten(*diamond);
    note_fired(module_, Transformation::ConditionalDiscard);
    for (const DiscardGuard& guard : {diamond->if_false.guard, diamond->if_true.guard}) {
      if (guard) join_next(guard);
    }
  }

  /// Leaves the work of `guard` to the next one.
  void join_next(const DiscardGuard& guard) {
    Block* const header = guard.header;
    const bool has_other_arm = target_if(header, !guard.way) != header->merge;
    const Arm between = flattener_.find_way_past(guard, max_work_around_discard);
    const DiscardGuard& next = between.guard;
    if (!next || next.discard != guard.discard) return;
    // Those that were demoted would have skipped the whole of the other arm.
    if (has_other_arm && (between.end.block != header->merge || header->merge->predecessors.size() != 2 ||
                          guard.discard != Op::DemoteToHelperInvocation)) {
      return;
    }
    flattener_.speculate();
    const Value own = branch_condition(function_, next.header);
    const Value discards = scalar_constant(module_, module_.type(own), next.way ? 1 : 0);
    SelectBuilder selects(function_, function_.terminator(next.header), branch_condition(function_, header));
    editor_.set_condition(next.header, guard.way ? selects.choose(discards, own) : selects.choose(own, discards));

    Block* const arm = target_if(header, guard.way);
    editor_.clear_header(header);
    editor_.fold_branch(header, target_if(header, !guard.way));
    editor_.disconnect(arm);
    note_fired(module_, Transformation::ConditionalDiscard);
  }

  Function& function_;
  Module& module_;
  FlowEditor editor_;
  Flattener flattener_;
};

}  // namespace

void combine_discards(Function& function) {
  if (function.module().has(Feature::Structured) && has_discarding_block(function)) DiscardCombiner(function).run();
}

}  // namespace hone
