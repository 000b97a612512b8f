// Finds the loops whose unrolling makes a value constant: the value depends on their phis, and on nothing unknown.
//
// This only chooses, so a wrong guess costs size and not correctness. What a local array holds is taken to be known,
// since a struct in it may hold other things beside a reference.
#include "analysis/cache.h"
#include "analysis/loops.h"
#include "ir/effects.h"
#include "ir/users.h"
#include "passes/control_flow/unroll_costs.h"
#include "passes/legalize/legalize.h"

namespace hone {
namespace {

class LoopChooser {
 public:
  explicit LoopChooser(Function& function)
      : function_(function),
        module_(function.module()),
        constructs_(constructs(function)),
        loops_(function.arena(), function.blocks().size()),
        stores_(module_),
        dependents_(module_),
        is_unknown_(module_),
        chosen_(module_) {
    for (const Loop& loop : loops(function).all()) loops_[loop.header->index] = &loop;
    for (const Block* block : function.blocks()) {
      for (const Value value : function.instructions(block)) {
        if (module_.op(value) == Op::Store) stores_.add(root_pointer(module_, module_.operand(value, 0)), value);
      }
    }
  }

  /// A goal that is not `required` overrules no hint, and is not worth a long loop.
  void choose_for(std::span<const Value> goals, bool required) {
    required_ = required;
    find_unknown(goals);
    walk(goals, [&](Value value) {
      if (is_unknown_[value] != 0) return false;
      if (const Block* const block = module_.block(value); module_.op(value) == Op::Phi && can_unroll(block))
        has_chosen_ |= chosen_.insert(block->label);
      return true;
    });
  }

  void unroll(UnrollBudget& budget) {
    if (has_chosen_) unroll_chosen_loops(function_, chosen_, budget);
  }

 private:
  bool can_unroll(const Block* header) const {
    const Loop* const loop = loops_[header->index];
    return loop && has_few_enough_trips(*loop, required_) &&
           (required_ || !has_loop_hint(module_, header, spv::LoopControl::DontUnroll));
  }

  /// Calls `visit` for each value that has to be constant for this one to be. Returns false if that is not enough.
  template <class Visit>
  bool for_each_need(Value value, Visit visit) const {
    const Inst& inst = module_[value];
    if (inst.op == Op::Variable) return bool(module_.block(value));
    if (!module_.block(value)) return true;
    if (inst.op != Op::Phi && inst.op != Op::Load && effect(inst.op) != Effect::Pure) return false;
    std::ranges::for_each(module_.operands(inst), visit);
    if (inst.op != Op::Phi) return true;

    const auto visit_condition = [&](const Block* block) {
      if (block->successors.size() > 1) visit(module_.operand(function_.terminator(block), 0));
    };
    const Block* const block = module_.block(value);
    if (can_unroll(block)) return true;
    // The bounds of a loop may come with the unrolling of another.
    const Block* const end = loops_[block->index] ? block->merge : block;
    if (!end) return false;
    for (const Edge edge : end->predecessors) {
      visit_condition(edge.block);
      if (const Block* const around = constructs_[edge.block].construct) visit_condition(around);
    }
    return !loops_[block->index] || loops_[block->index]->trips.greatest > max_waiting_trips;
  }

  /// Visits what the goals need, and what is stored to the locals among that. `enter` says whether to go on.
  template <class Enter>
  void walk(std::span<const Value> goals, Enter enter) {
    ValueSet seen(module_);
    Vector<Value> pending(module_.arena());
    const auto add = [&](Value value) {
      if (seen.insert(value)) pending.push_back(value);
    };
    std::ranges::for_each(goals, add);
    while (!pending.empty()) {
      const Value value = pending.pop_back();
      if (!enter(value)) continue;
      for_each_need(value, add);
      for (const Value store : stores_[value]) std::ranges::for_each(module_.operands(store), add);
    }
  }

  void find_unknown(std::span<const Value> goals) {
    Vector<Value> unknown(module_.arena());
    walk(goals, [&](Value value) {
      if (!for_each_need(value, [&](Value need) { dependents_.add(need, value); })) unknown.push_back(value);
      return true;
    });
    while (!unknown.empty()) {
      const Value value = unknown.pop_back();
      if (is_unknown_[value] != 0) continue;
      is_unknown_.set(value, 1);
      for (const Value dependent : dependents_[value]) unknown.push_back(dependent);
    }
  }

  // A bound above this only follows from the width of the counter.
  static constexpr uint64_t max_waiting_trips = 1U << 16;

  Function& function_;
  Module& module_;
  const Constructs& constructs_;
  Vector<const Loop*> loops_;  // by header
  Users stores_;               // of each variable
  Users dependents_;
  ValueMap<uint32_t> is_unknown_;
  ValueSet chosen_;
  bool required_ = false;
  bool has_chosen_ = false;
};

}  // namespace

void unroll_to_resolve(Function& function, const Choices* choices, UnrollBudget& budget) {
  const Module& module = function.module();
  if (std::ranges::none_of(function.blocks(), &Block::is_loop)) return;
  Vector<Value> offsets(function.arena());
  Vector<Value> selectors(function.arena());
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (const Value offset = wanted_constant_offset(module, value)) offsets.push_back(offset);
      if (const Value selector = choices ? choices->selector(value) : Value{}) selectors.push_back(selector);
    }
  }
  if (offsets.empty() && selectors.empty()) return;
  LoopChooser chooser(function);
  chooser.choose_for(offsets, true);
  chooser.choose_for(selectors, false);
  chooser.unroll(budget);
}

}  // namespace hone
