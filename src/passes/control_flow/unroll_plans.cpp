#include "passes/control_flow/unroll_plans.h"

#include "analysis/cache.h"
#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/value_map.h"

namespace hone {
namespace {

/// Where a block goes if it can only go on or break.
Block* only_way_on(const Block* block, const Block* loop) {
  if (block != loop && block->is_header()) return nullptr;
  if (block->successors.size() == 1) return block->successor(0);
  if (block->successors.size() != 2) return nullptr;
  return block->if_true() == loop->merge    ? block->if_false()
         : block->if_false() == loop->merge ? block->if_true()
                                            : nullptr;
}

bool has_continues(const Constructs& nesting, Block* header) {
  const Block* const target = header->continue_target;
  if (target == header) return false;
  if (target->predecessors.size() != 1) return true;
  Block* const before = target->predecessor(0);
  return nesting.at_end(before).construct != header || only_way_on(before, header) != target;
}

bool can_relay_breaks(const Function& function, const UnrollPlan& plan) {
  const Module& module = function.module();
  const auto fits_phi = [&](Value value) { return can_phi(module, module.type(value)); };
  return !plan.loop.header->continue_target->is_loop() &&
         std::ranges::all_of(values_leaving_scope(function, plan), fits_phi);
}

}  // namespace

bool phis_are_well_typed(const Function& function, const Block* block) {
  const Module& module = function.module();
  for (const Value phi : function.phis(block)) {
    const auto differs = [&](Value operand) { return module.type(operand) != module.type(phi); };
    if (std::ranges::any_of(module.operands(phi), differs)) return false;
  }
  return true;
}

std::optional<UnrollPlan> plan_unrolling(Function& function, const Loop& loop) {
  Block* const header = loop.header;
  const Block* const merge = header->merge;
  const Block* const target = header->continue_target;
  if (!phis_are_well_typed(function, header)) return std::nullopt;

  const Block* const leave = loop.test.leave();
  const bool ends_at_test =
      loop.test.passes.is_exact() && has_one_way_in(leave) && merge && dominance(function).dominates(leave, merge);
  UnrollPlan plan = {loop, merge && loop.trips.greatest != 0 && !ends_at_test};
  const Constructs& nesting = constructs(function);
  if (!has_continues(nesting, header)) return plan;
  if (nesting.max_depth() + 1 >= max_nesting_depth) return std::nullopt;

  plan.scope_start = header;
  for (Block* next = only_way_on(header, header); next && next != target && next != merge;
       next = only_way_on(next, header)) {
    plan.scope_start = next;
  }
  // A switch lets breaks through, but cannot be left from an inner switch. A loop is the other way round.
  const auto is_in_switch = [&](Edge edge) { return nesting.at_end(edge.block).switch_header != nullptr; };
  const auto is_in_scope = [&](Edge edge) { return plan.is_in_scope(edge.block); };
  plan.scope_kind = std::ranges::any_of(target->predecessors, is_in_switch) ? Header::Loop : Header::Selection;
  plan.relays_breaks =
      plan.scope_kind == Header::Loop && merge && std::ranges::any_of(merge->predecessors, is_in_scope);
  plan.has_many_ends |= plan.relays_breaks;
  if (plan.relays_breaks && !can_relay_breaks(function, plan)) return std::nullopt;
  return plan;
}

Vector<Value> values_leaving_scope(const Function& function, const UnrollPlan& plan) {
  const Module& module = function.module();
  const Loop& loop = plan.loop;
  const uint32_t scope_end = loop.header->continue_target->index;
  Vector<Value> values(function.arena());
  // In a copy, a phi may give way to its operand.
  for (const Value phi : function.phis(loop.header->continue_target)) values.push_back(phi);
  const auto note = [&](Value value) {
    if (plan.is_in_scope(module.block(value))) values.push_back(value);
  };
  for (const Block* block : function.blocks().subspan(scope_end, loop.end - scope_end)) {
    for (const Value user : function.instructions(block)) {
      const Op op = module.op(user);
      if (op != Op::Phi && !is_debug(op)) std::ranges::for_each(module.operands(user), note);
    }
    for (const Edge edge : block->successors) {
      for (const Value phi : function.phis(edge.block)) note(module.operand(phi, edge.position));
    }
  }
  return values;
}

StuckValues::StuckValues(const Function& function) : last_use_(function.arena(), function.blocks().size()) {
  Module& module = function.module();
  ValueMap<uint32_t> origins(module);  // the index of the last block with a stuck value that each one needs
  const auto note_use = [&](uint32_t origin, const Block* place) {
    last_use_[origin] = std::max(last_use_[origin], place->index);
  };
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      if (is_debug(inst.op)) continue;
      const bool fits_phi = can_phi(module, inst.type);
      const std::span<const Value> operands = module.operands(inst);
      uint32_t origin = 0;
      for (size_t i = 0; i < operands.size(); ++i) {
        if (inst.op != Op::Phi) {
          origin = std::max(origin, origins[operands[i]]);
          note_use(origins[operands[i]], block);
        } else if (const Block* const home = module.block(operands[i]); home && !fits_phi) {
          note_use(home->index, block->predecessor(i));  // nothing is made again for a phi
        }
      }
      if (inst.type && !fits_phi) origins.set(value, can_make_again(module, value) ? origin : block->index);
    }
  }
}

bool StuckValues::any_leaves(const Loop& loop) const {
  return std::any_of(last_use_.begin() + loop.header->index, last_use_.begin() + loop.end,
                     [&](uint32_t use) { return use >= loop.end; });
}

}  // namespace hone
