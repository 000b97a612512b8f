// One backward walk finds nearly everything. What a loop's phi adds after the walk has passed goes into a queue,
// which is taken in the same backward order, so that each trip around the loop carries all that is new at once.
#include "analysis/demands.h"

#include "ir/effects.h"
#include "ir/types.h"

namespace hone {
namespace {

// A loop that shifts an array along would add one element in each of as many trips. After this many, all count.
constexpr uint8_t max_demand_revisits = max_demanded_lanes;

constexpr uint64_t base_demand_budget = 1U << 16;
constexpr uint64_t demand_budget_per_operand = 128;

bool is_between(Op op, Op first, Op last) { return op >= first && op <= last; }

/// Whether some operands make the behaviour undefined, and not only the result.
bool may_misbehave(const Inst& inst) {
  using enum Op;
  return inst.op == UDiv || inst.op == SDiv || is_between(inst.op, UMod, SMod) || inst.op == ConvertFToU ||
         inst.op == ConvertFToS || inst.flags.has_any({Flag::NoSignedWrap, Flag::NoUnsignedWrap});
}

bool moves_parts(Op op) {
  return is_between(op, Op::VectorShuffle, Op::CopyObject) || op == Op::CopyLogical || op == Op::Phi ||
         op == Op::Select;
}

}  // namespace

bool has_scalar_form(Op op) {
  using enum Op;
  return is_between(op, ConvertFToU, QuantizeToF16) || is_between(op, Bitcast, VectorTimesScalar) ||
         is_between(op, IsNan, FUnordGreaterThanEqual) || is_between(op, ShiftRightLogical, FwidthCoarse) ||
         is_between(op, GlslRound, GlslInverseSqrt) || is_between(op, GlslFMin, GlslFma) ||
         is_between(op, GlslFindILsb, GlslFindUMsb) || is_between(op, GlslNMin, GlslNClamp) || op == GlslLdexp ||
         op == FmaKHR;
}

bool works_by_component(const Module& module, const Inst& inst) {
  const Inst& type = module[inst.type];
  if (type.op != Op::TypeVector || type.has(Flag::StorageOnly) || !has_scalar_form(inst.op)) return false;
  return std::ranges::all_of(inst.ids(), [&](Value operand) {
    const Inst& other = module[module.type(operand)];
    if (other.op != Op::TypeVector) return inst.op != Op::Bitcast;
    return other.literal(0) == type.literal(0) && !other.has(Flag::StorageOnly);
  });
}

bool may_have_unneeded_parts(const Function& function) {
  const Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      if (inst.op != Op::CompositeExtract && inst.op != Op::CompositeInsert && inst.op != Op::VectorShuffle) continue;
      const std::span<const Value> wholes = module.operands(inst).subspan(inst.op == Op::CompositeInsert ? 1 : 0);
      for (const Value whole : wholes) {
        if (moves_parts(module.op(whole)) || has_scalar_form(module.op(whole))) return true;
      }
    }
  }
  return false;
}

Demands::Demands(Function& function, Policy policy)
    : module_(function.module()),
      policy_(policy),
      trees_(module_),
      demands_(module_),
      number_of_(module_),
      selective_(function.arena()),
      passed_(function.arena()),
      queue_(function.arena()),
      next_trip_(function.arena()) {
  // Only a back edge can lead to what the walk has passed.
  const auto closes_loop = [](const Block* block) {
    return std::ranges::any_of(block->successors, [&](Edge edge) { return is_back_edge(block, edge.block); });
  };
  const bool may_revisit = std::ranges::any_of(function.blocks(), closes_loop);
  uint64_t budget = base_demand_budget;
  for (const Block* block : reversed(function.blocks())) {
    for (const Value value : function.instructions_backward(block)) {
      const Inst& inst = module_[value];
      if (may_revisit) {
        position_ = passed_.size();
        passed_.push_back({value, 0, false, false});
        number_of_.set(value, passed_.size());
      }
      budget += demand_budget_per_operand * inst.ids().size();
      if (is_root(inst)) demands_.set(value, Demand::All);
      visit(value);
      if (trees_.work() > budget) return;
    }
  }
  while (!queue_.empty() || !next_trip_.empty()) {
    if (queue_.empty()) {
      queue_.swap(next_trip_);
      std::ranges::make_heap(queue_, std::greater{});
    }
    std::ranges::pop_heap(queue_, std::greater{});
    position_ = queue_.pop_back();
    Passed& next = passed_[position_];
    next.is_queued = false;
    if (++next.revisits > max_demand_revisits) demands_.set(next.value, Demand::All);
    visit(next.value);
    if (trees_.work() > budget) return;
  }
  is_complete_ = true;
}

bool Demands::is_root(const Inst& inst) const {
  if (!is_removable_if_unused(inst)) return !is_debug(inst.op);
  return !policy_.dead_code_goes && !moves_parts(inst.op) && (!has_scalar_form(inst.op) || may_misbehave(inst));
}

bool Demands::is_selective(const Inst& inst) const {
  if (!can_phi(module_, inst.type)) return false;
  if (!is_vector(module_, inst.type)) return policy_.tracks_aggregates && is_aggregate(module_, inst.type);
  return member_count(module_, inst.type) <= max_demanded_lanes &&
         (policy_.tracks_vector_work || (inst.op != Op::CompositeConstruct && inst.op != Op::VectorShuffle));
}

void Demands::need(Value value, Demand demand) {
  const Demand before = demands_[value];
  if (before == Demand::All || demand == Demand::Nothing || !module_.block(value)) return;
  const Demand after = before == Demand::Nothing || demand == Demand::All ? demand : trees_.unite(before, demand);
  if (after == before) return;
  demands_.set(value, after);
  const uint32_t number = number_of_[value];
  if (number == 0 || std::exchange(passed_[number - 1].is_queued, true)) return;
  if (number - 1 <= position_) return next_trip_.push_back(number - 1);
  queue_.push_back(number - 1);
  std::ranges::push_heap(queue_, std::greater{});
}

Demand Demands::of_inserted(Value insert) const {
  return trees_.at(demands_[insert], module_.type(insert), module_[insert].literals());
}

void Demands::visit(Value value) {
  const Demand demand = demands_[value];
  if (demand == Demand::Nothing) return;
  const Inst& inst = module_[value];
  if (inst.op == Op::CompositeExtract) {
    const Value whole = module_.operand(value, 0);
    if (demands_[whole] == Demand::All || !module_.block(whole)) return;
    return need(whole, trees_.with(Demand::Nothing, module_.type(whole), inst.literals(), demand));
  }
  const bool may_need_less = demand != Demand::All || inst.op == Op::CompositeInsert || inst.op == Op::VectorShuffle;
  if (may_need_less && is_selective(inst)) {
    if (passed_.empty() || !std::exchange(passed_[position_].is_listed, true)) selective_.push_back(value);
    return pass_on(inst, demand);
  }
  module_.for_each_operand(inst, [&](Value operand, uint32_t /*position*/) { need(operand, Demand::All); });
}

void Demands::pass_on(const Inst& inst, Demand demand) {
  const std::span<const Value> operands = module_.operands(inst);
  if (inst.op == Op::CompositeInsert) {
    need(operands[0], trees_.at(demand, inst.type, inst.literals()));
    return need(operands[1], trees_.with(demand, inst.type, inst.literals(), Demand::Nothing));
  }
  if (inst.op == Op::CompositeConstruct && !is_vector(module_, inst.type)) {
    for (Word i = 0; i < operands.size(); ++i) need(operands[i], trees_.at(demand, inst.type, {&i, 1}));
    return;
  }
  if (inst.op == Op::CompositeConstruct || inst.op == Op::VectorShuffle) return pass_to_lanes(inst, demand);

  const bool is_copy = moves_parts(inst.op);
  const bool is_lane_work = works_by_component(module_, inst) && !may_misbehave(inst);
  for (const Value operand : operands) {
    const Type type = module_.type(operand);
    const bool has_same_parts =
        (is_copy && (type == inst.type || inst.op == Op::CopyLogical)) || (is_lane_work && is_vector(module_, type));
    need(operand, has_same_parts ? demand : Demand::All);
  }
}

/// The operands of a construct or shuffle are scalars and vectors laid end to end.
void Demands::pass_to_lanes(const Inst& inst, Demand demand) {
  auto wanted = static_cast<uint32_t>(demand);
  if (inst.op == Op::VectorShuffle) {
    const uint32_t lanes = std::exchange(wanted, 0);
    for (uint32_t i = 0; i < inst.literals().size() && i < max_demanded_lanes; ++i) {
      if ((lanes >> i & 1) != 0 && inst.literal(i) < 2 * max_demanded_lanes) wanted |= 1U << inst.literal(i);
    }
  }
  const auto is_odd = [&](Value part) {
    const Type type = module_.type(part);
    return type != scalar_type(module_, inst.type) &&
           (!is_vector(module_, type) || member_count(module_, type) > max_demanded_lanes);
  };
  const bool has_odd_part = std::ranges::any_of(inst.ids(), is_odd);
  for (const Value part : inst.ids()) {
    const uint32_t count = has_odd_part ? 1 : std::max(member_count(module_, module_.type(part)), 1U);
    const uint32_t every = (1U << count) - 1;
    need(part, has_odd_part || (wanted & every) == every ? Demand::All : Demand{wanted & every});
    wanted >>= count;
  }
}

}  // namespace hone
