// Removes the work on members and components that nothing needs.
//
//   insert(y, insert(x, s, 2), 2)          =>  insert(y, s, 2)
//   extract(construct(a, b) * v, 0)        =>  a * extract(v, 0)
//
// An operand of which nothing is needed becomes undefined, and what fed it is then dead code. `Demands` sees to it
// that such a component reaches no operation for which that would be undefined behaviour.
#include "analysis/demands.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "passes/debug/salvage.h"
#include "passes/passes.h"
#include "passes/values/webs.h"

namespace hone {
namespace {

class DeadComponentRemover {
 public:
  DeadComponentRemover(Function& function, Transformations permitted)
      : function_(function),
        module_(function.module()),
        permitted_(permitted),
        demands_(function,
                 {permitted.has(Transformation::DeadInserts), permitted.has(Transformation::DeadVectorComponents),
                  permitted.has(Transformation::DeadCode)}) {}

  void run() {
    if (!demands_.is_complete()) return;
    if (module_.debug_import) spare_debug_values();
    bool has_lone_lanes = false;
    for (const Value value : demands_.selective()) {
      const Inst& inst = module_[value];
      if (is_assembly(inst)) {
        trim(value, inst);
      } else {
        has_lone_lanes = has_lone_lanes || can_be_scalar(value);
      }
    }
    if (has_lone_lanes && permitted_.has(Transformation::DeadVectorComponents)) make_scalar();
  }

 private:
  static bool is_assembly(const Inst& inst) {
    return inst.op == Op::CompositeInsert || inst.op == Op::CompositeConstruct || inst.op == Op::VectorShuffle;
  }

  bool is_idle(Value operand) const {
    return demands_[operand] == Demand::Nothing && module_.block(operand) && can_phi(module_, module_.type(operand));
  }

  bool is_needed_in_full(Value value) const {
    const Type type = module_.type(value);
    const uint32_t lanes = is_vector(module_, type) ? std::min(member_count(module_, type), max_demanded_lanes) : 0;
    return demands_[value] == Demand::All ||
           (lanes != 0 && static_cast<uint32_t>(demands_[value]) == (1U << lanes) - 1);
  }

  /// The parts that nothing needs are about to change, in what is trimmed and in all that follows from it.
  void spare_debug_values() {
    ValueMap<uint32_t> changes(module_);
    bool has_any = false;
    for (const Value value : demands_.selective()) {
      const Inst& inst = module_[value];
      if (!is_assembly(inst) || is_needed_in_full(value)) continue;
      const auto is_idle_operand = [&](Value operand) { return is_idle(operand); };
      if (!passed_through(value, inst) && std::ranges::none_of(module_.operands(inst), is_idle_operand)) continue;
      changes.set(value, 1);
      has_any = true;
    }
    if (!has_any) return;

    const auto will_change = [&](Value value) { return changes[value] != 0; };
    Salvager salvager(function_, will_change);
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) {
        const Inst& inst = module_[value];
        if (is_debug(inst.op)) {
          salvager.repair(value);
        } else if (!is_needed_in_full(value) &&
                   (std::ranges::any_of(module_.operands(inst), will_change) ||
                    (inst.op == Op::Phi && (block->is_loop() || !module_.has(Feature::Structured))))) {
          changes.set(value, 1);
        }
      }
    }
  }

  void note(const Inst& inst) {
    const bool is_vector_work = is_vector(module_, inst.type) &&
                                (inst.op != Op::CompositeInsert || !permitted_.has(Transformation::DeadInserts));
    note_fired(module_, is_vector_work ? Transformation::DeadVectorComponents : Transformation::DeadInserts);
  }

  /// The operand that has each needed part where the instruction's result has it. Or none.
  Value passed_through(Value value, const Inst& inst) const {
    if (inst.op == Op::CompositeInsert) return demands_.of_inserted(value) == Demand::Nothing ? inst.id(1) : Value{};
    if (inst.op != Op::VectorShuffle) return {};
    const auto lanes = static_cast<uint32_t>(demands_[value]);
    const auto picks_from = [&](uint32_t start) {
      for (uint32_t i = 0; i < inst.literals().size() && i < max_demanded_lanes; ++i) {
        if ((lanes >> i & 1) != 0 && inst.literal(i) != start + i) return false;
      }
      return true;
    };
    if (picks_from(0)) return inst.id(0);
    return picks_from(member_count(module_, module_.type(inst.id(0)))) ? inst.id(1) : Value{};
  }

  void trim(Value value, const Inst& inst) {
    const std::span<const Value> operands = module_.operands(inst);
    if (const Value same = passed_through(value, inst); module_.type(same) == inst.type) {
      note(inst);
      return function_.replace(value, same);
    }
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!is_idle(operands[i])) continue;
      function_.set_operand(value, i, undef(module_, module_.type(operands[i])));
      note(inst);
    }
  }

  /// An invariant value must be computed in the same way whatever uses it.
  bool can_be_scalar(Value value) const {
    const Inst& inst = module_[value];
    return std::has_single_bit(static_cast<uint32_t>(demands_[value])) && !inst.has(Flag::Invariant) &&
           (inst.op == Op::Phi ? is_vector(module_, inst.type) : works_by_component(module_, inst));
  }

  void make_scalar() {
    Vector<Value> nodes(module_.arena());
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) {
        if (can_be_scalar(value)) nodes.push_back(value);
      }
    }
    take_webs_apart(function_, nodes, &demands_, Transformation::DeadVectorComponents);
  }

  Function& function_;
  Module& module_;
  Transformations permitted_;
  Demands demands_;
};

}  // namespace

void remove_dead_components(Function& function, Transformations permitted) {
  if (may_have_unneeded_parts(function)) DeadComponentRemover(function, permitted).run();
}

}  // namespace hone
