#include "passes/control_flow/flattener.h"

#include "ir/constants.h"
#include "ir/speculation.h"
#include "passes/control_flow/conditions.h"
#include "passes/control_flow/selects.h"
#include "passes/debug/assignments.h"

namespace hone {
namespace {

constexpr unsigned max_select_work = 16;
// Guards leave no summary, and on one condition they add no work, so a row of them would be walked again for each.
constexpr uint32_t max_blocks_around_guards = 64;
constexpr unsigned unlimited_work = UINT32_MAX / 4;

/// Nop unless `arm` does nothing but discard.
Op discard_in(const Function& function, const Block* arm, const Block* merge) {
  if (arm->predecessors.size() != 1 || arm->is_exit()) return Op::Nop;
  const Module& module = function.module();
  const Inst& first = module[skip_debug(module, function.first(arm))];
  if (first.op == Op::Kill || first.op == Op::TerminateInvocation) return first.op;
  const bool only_demotes = first.op == Op::DemoteToHelperInvocation &&
                            module.op(skip_debug(module, first.next())) == Op::Branch && arm->successor(0) == merge;
  // A phi would tell the invocations apart by the condition that is about to change.
  return only_demotes && !function.has_phis(merge) && !merge->is_loop() ? first.op : Op::Nop;
}

}  // namespace

DiscardGuard find_discarding_arm(const Function& function, Block* header) {
  if (header->header != Header::Selection || !header->merge || !branch_condition(function, header)) return {};
  if (has_hint(function.module(), header, spv::SelectionControl::DontFlatten)) return {};
  for (const bool way : {true, false}) {
    const Op discard = discard_in(function, target_if(header, way), header->merge);
    if (discard != Op::Nop) return {header, discard, way};
  }
  return {};
}

DiscardGuard find_discard_guard(const Function& function, Block* header) {
  const DiscardGuard guard = find_discarding_arm(function, header);
  return guard && target_if(header, !guard.way) == header->merge ? guard : DiscardGuard{};
}

bool Flattener::add_work(const Block* block, unsigned& work, unsigned budget) const {
  for (const Value value : InstRange<true>(module_, function_.body(block), function_.terminator(block))) {
    if (is_debug(module_.op(value))) continue;
    if (!can_speculate(module_, value)) return false;
    work += cost(module_, value);
    if (work > budget) return false;
  }
  return true;
}

Arm Flattener::follow(Block* header, bool way, unsigned budget, bool to_next_guard) {
  Arm arm{.last = header, .end = header->successors[way ? 0 : 1], .guard = {}};
  // It may have a second way in, from a demote.
  const Block* merge_of_guard = to_next_guard ? header->merge : nullptr;
  for (;;) {
    Block* const block = arm.end.block;
    const bool is_own = block->predecessors.size() == 1 && (!block->is_exit() || block->merge_of == header);
    if (block->is_loop() || !(is_own || block == merge_of_guard)) return arm;
    if (guards_ != Guards::None && followed_.size() == max_blocks_around_guards) return arm;

    const bool takes_guard = guards_ == Guards::OneInEachArm && !arm.guard;
    const DiscardGuard guard = takes_guard ? find_discard_guard(function_, block) : DiscardGuard{};
    if (!guard && module_.op(function_.terminator(block)) != Op::Branch) return arm;
    const Summary summary = summaries_.empty() ? Summary{} : summaries_[block->index];
    unsigned work = arm.work + summary.work;
    if (work > budget || !add_work(block, work, budget)) return arm;

    followed_.push_back(block);
    arm.work = work;
    arm.last = summary.last ? summary.last : block;
    arm.end = arm.last->successors[guard && guard.way ? 1 : 0];
    if (!guard) continue;
    arm.guard = guard;
    merge_of_guard = block->merge;
    if (to_next_guard) return arm;
  }
}

Arm Flattener::find_way_past(const DiscardGuard& guard, unsigned budget) {
  followed_.clear();
  return follow(guard.header, !guard.way, budget, target_if(guard.header, !guard.way) == guard.header->merge);
}

std::optional<Diamond> Flattener::find_diamond(Block* header, unsigned budget) {
  if (header->is_loop() || !branch_condition(function_, header)) return std::nullopt;
  if (has_hint(module_, header, spv::SelectionControl::DontFlatten)) return std::nullopt;
  const bool is_forced = has_hint(module_, header, spv::SelectionControl::Flatten);
  if (is_forced) budget = unlimited_work;

  followed_.clear();
  const Arm if_true = follow(header, true, budget);
  if (if_true.end.block->predecessors.size() == 1) return std::nullopt;
  const Diamond diamond{header, if_true, follow(header, false, budget - if_true.work)};
  if (diamond.if_false.end.block != diamond.join()) return std::nullopt;
  // Arms that meet before their merge leave code in the construct that may need it.
  if (module_.has(Feature::Structured) && !diamond.join()->is_exit()) return std::nullopt;
  return can_afford_selects(diamond, is_forced) ? std::optional(diamond) : std::nullopt;
}

bool Flattener::can_afford_selects(const Diamond& diamond, bool at_any_price) {
  SelectBill bill(module_);
  for (const Value phi : function_.phis(diamond.join())) {
    if (!bill.add(module_.operand(phi, diamond.if_true.end.position),
                  module_.operand(phi, diamond.if_false.end.position))) {
      return false;
    }
  }
  select_work_ = bill.work();
  // A construct is a merge instruction, a branch and the label of the merge. An arm is a label and a branch.
  unsigned saved = diamond.header->merge ? 3 : 0;
  for (const Arm& arm : {diamond.if_true, diamond.if_false}) saved += arm.last != diamond.header ? 2 : 0;
  return at_any_price || (bill.work() <= max_select_work && bill.extra_instructions() <= saved);
}

void Flattener::speculate() {
  for (const Block* block : followed_) {
    for (const Value value : function_.instructions(block)) {
      if (module_.op(value) == Op::Phi) {
        function_.replace(value, module_[value].id(0));
      } else {
        drop_overflow_promises(function_, value);
      }
    }
  }
}

void Flattener::narrow_guard(const DiscardGuard& guard, Value condition, bool way) {
  const Value own = branch_condition(function_, guard.header);
  const Value spare = scalar_constant(module_, module_.type(own), guard.way ? 0 : 1);
  SelectBuilder selects(function_, function_.terminator(guard.header), condition);
  editor_.set_condition(guard.header, way ? selects.choose(own, spare) : selects.choose(spare, own));
}

void Flattener::flatten(const Diamond& diamond) {
  const auto& [header, if_true, if_false] = diamond;
  Block* const join = diamond.join();
  speculate();
  for (const Block* block : followed_) lose_assignments_in(function_, block);
  const Value condition = branch_condition(function_, header);
  if (if_true.guard) narrow_guard(if_true.guard, condition, true);
  if (if_false.guard) narrow_guard(if_false.guard, condition, false);

  const Arm& second = if_false.last != header ? if_false : if_true;
  SelectBuilder selects(function_, function_.terminator(second.last), condition);
  for (const Value phi : function_.phis(join)) {
    const Value chosen =
        selects.choose(module_.operand(phi, if_true.end.position), module_.operand(phi, if_false.end.position),
                       module_[phi].flags & (obligations | Flags{Flag::RelaxedPrecision}));
    if (join->predecessors.size() == 2) {
      function_.replace(phi, chosen);
    } else {
      function_.set_operand(phi, second.end.position, chosen);
    }
  }

  editor_.clear_header(header);
  if (if_true.last != header && if_false.last != header)
    editor_.divert(join, if_true.end.position, header->if_false(), {});
  editor_.fold_branch(header, target_if(header, if_true.last != header));
  if (if_true.guard || if_false.guard) return;
  summaries_.resize(function_.blocks().size());
  summaries_[header->index] = {second.last, std::min(if_true.work + if_false.work + select_work_, unlimited_work)};
}

}  // namespace hone
