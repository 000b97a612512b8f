// Takes a function out of SSA form, for a back end that treats local variables as registers.
//
//   loop { i = phi(0, j);  j = i + 1; }      =>      v = 0;  loop { v = v + 1; }
//
// A value in a variable is stored as soon as it is made, and loaded again for each use. Phis are first isolated by
// parallel copies, which makes any assignment of variables right that keeps interfering values apart. Coalescing then
// takes most of the copies away, and webs that are never live together share a variable. No edge is split.
#include "analysis/cache.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/lowering/parallel_copy.h"
#include "passes/lowering/webs.h"
#include "passes/passes.h"

namespace hone {
namespace {

class SsaLeaver {
 public:
  explicit SsaLeaver(Function& function)
      : function_(function),
        module_(function.module()),
        storage_(function),
        webs_(function, liveness(function)),
        copies_(function, storage_),
        phis_(function.arena()),
        variables_(function.arena()) {}

  void run(bool for_every_value) {
    coalesce_phis();
    if (for_every_value) add_other_values();
    assign_variables();
    for (Block* block : function_.blocks()) rewrite_instructions(block);
    store_parameters();
    for (Block* block : function_.blocks()) copy_into_phis(block);
    for (Block* block : function_.blocks()) copy_into_carriers(block);
    // Only debug information still names them.
    for (const Value phi : phis_) function_.replace(phi, undef(module_, module_.type(phi)));
  }

 private:
  // The copies that run in each trip of a loop get the first chance to go.
  void coalesce_phis() {
    for (const Block* block : function_.blocks()) {
      for (const Value phi : function_.phis(block)) {
        if (!storage_.can_hold(phi)) continue;
        phis_.push_back(phi);
        webs_.add_carrier(phi);
        webs_.coalesce(webs_.of_carrier(phi), webs_.add_value(phi));
        note_fired(module_, Transformation::OutOfSsa);
      }
    }
    coalesce_operands(true);
    coalesce_operands(false);
  }

  void coalesce_operands(bool on_back_edges) {
    Vector<uint32_t> ways(function_.arena());
    for (const Value phi : phis_) {
      const Block* const block = module_.block(phi);
      ways.clear();
      for (uint32_t i = 0; i < block->predecessors.size(); ++i) {
        if (is_back_edge(block->predecessor(i), block) == on_back_edges) ways.push_back(i);
      }
      // The order of the edges themselves depends on how the input happened to list its blocks.
      std::ranges::sort(ways, {}, [&](uint32_t i) { return block->predecessor(i)->index; });
      for (const uint32_t i : ways) {
        const Value operand = module_.operand(phi, i);
        if (storage_.can_hold(operand) && webs_.fits(operand, phi))
          webs_.coalesce(webs_.of_carrier(phi), webs_.add_value(operand));
      }
    }
  }

  void add_other_values() {
    const auto add = [&](Value value) {
      if (!storage_.can_hold(value) || webs_.of_value(value) != 0) return;
      webs_.add_value(value);
      note_fired(module_, Transformation::OutOfSsaAll);
    };
    for (const Value parameter : function_.parameters()) add(parameter);
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) add(value);
    }
  }

  // A linear scan: a web takes over the variable of one that ended before it starts.
  void assign_variables() {
    Vector<Webs::Id> by_start(function_.arena());
    for (Webs::Id id = 1; id < webs_.end(); ++id) {
      if (webs_.is_leader(id)) by_start.push_back(id);
    }
    Vector<Webs::Id> by_end(function_.arena());
    by_end.assign(by_start);
    std::ranges::sort(by_start, {}, [&](Webs::Id id) { return std::pair(webs_.extent(id).from, id); });
    std::ranges::sort(by_end, {}, [&](Webs::Id id) { return std::pair(webs_.extent(id).to, id); });

    // Lists of the webs whose variables are free, by precision and type.
    ValueMap<Webs::Id> first_full(module_);
    ValueMap<Webs::Id> first_relaxed(module_);
    Vector<Webs::Id> next_free(function_.arena(), webs_.end());
    const auto lists_for = [&](Value value) -> ValueMap<Webs::Id>& {
      return module_[value].has(Flag::RelaxedPrecision) ? first_relaxed : first_full;
    };
    variables_.resize(webs_.end());
    const Webs::Id* ended = by_end.begin();
    for (const Webs::Id id : by_start) {
      for (; webs_.extent(*ended).to <= webs_.extent(id).from; ++ended) {
        const Value sample = webs_.sample(*ended);
        next_free[*ended] = lists_for(sample)[module_.type(sample)];
        lists_for(sample).set(module_.type(sample), *ended);
      }
      const Value sample = webs_.sample(id);
      const Webs::Id free = lists_for(sample)[module_.type(sample)];
      lists_for(sample).set(module_.type(sample), next_free[free]);
      variables_[id] = free != 0 ? variables_[free] : storage_.add_variable_for(sample);
    }
  }

  /// None for what stays a value.
  Value variable_of(Value value) { return variables_[webs_.of_value(value)]; }
  Value carrier_of(Value phi) { return variables_[webs_.of_carrier(phi)]; }

  void rewrite_instructions(const Block* block) {
    for (const Value value : function_.instructions(block)) {
      const Inst& inst = module_[value];
      if (inst.op == Op::Phi || is_debug(inst.op)) continue;
      const Value position = is_terminator(inst.op) ? storage_.end_of(block) : value;
      for (size_t i = 0; i < inst.ids().size(); ++i) {
        const Value operand = module_.operand(value, i);
        if (const Value variable = variable_of(operand))
          function_.set_operand(value, i, storage_.load(position, variable, operand));
      }
      if (const Value variable = variable_of(value)) storage_.store(inst.next(), variable, value);
    }
  }

  void store_parameters() {
    const Value start = function_.body(function_.entry());
    for (const Value parameter : function_.parameters()) {
      if (const Value variable = variable_of(parameter)) storage_.store(start, variable, parameter);
    }
  }

  void copy_into_phis(const Block* block) {
    for (const Value phi : function_.phis(block)) {
      if (const Value carrier = carrier_of(phi)) copies_.add(variable_of(phi), carrier, phi);
    }
    copies_.emit_before(function_.body(block));
  }

  // These come after the load of the branch's own operand.
  void copy_into_carriers(const Block* block) {
    for (const Edge edge : block->successors) {
      for (const Value phi : function_.phis(edge.block)) {
        const Value operand = module_.operand(phi, edge.position);
        const Value carrier = carrier_of(phi);
        if (carrier && module_.op(operand) != Op::Undef) copies_.add(carrier, variable_of(operand), operand);
      }
    }
    copies_.emit_before(storage_.end_of(block));
  }

  Function& function_;
  Module& module_;
  Storage storage_;
  Webs webs_;
  ParallelCopy copies_;
  Vector<Value> phis_;       // those that go
  Vector<Value> variables_;  // by web
};

}  // namespace

void leave_ssa(Function& function, bool for_every_value) {
  const auto has_phis = [&](const Block* block) { return function.has_phis(block); };
  if (for_every_value || std::ranges::any_of(function.blocks(), has_phis)) SsaLeaver(function).run(for_every_value);
}

}  // namespace hone
