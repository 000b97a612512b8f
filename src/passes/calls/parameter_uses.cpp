#include "passes/calls/parameter_uses.h"

#include "analysis/local_uses.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "ir/value_map.h"

namespace hone {
namespace {

class ParameterScan {
 public:
  ParameterScan(const Function& function, ParameterUses& result)
      : function_(function), module_(function.module()), result_(result), number_of_(module_) {}

  void run() {
    uint32_t number = 0;
    for (const Value parameter : function_.parameters()) number_of_.set(parameter, ++number);

    // Going around a loop can only add to what is overwritten, so one pass over the forward edges is enough.
    Vector<uint64_t> overwritten_after(function_.arena(), function_.blocks().size(), ~uint64_t{0});
    uint64_t overwritten_at_returns = ~uint64_t{0};
    for (const Block* block : function_.blocks()) {
      overwritten_ = block == function_.entry() ? 0 : ~uint64_t{0};
      for (const Edge edge : block->predecessors) overwritten_ &= overwritten_after[edge.block->index];
      for (const Value value : function_.instructions(block)) visit(value);
      overwritten_after[block->index] = overwritten_;
      if (is_return(module_.op(function_.terminator(block)))) overwritten_at_returns &= overwritten_;
    }
    // A phi can name a chain that the walk had not reached yet.
    for (const Block* block : function_.blocks()) {
      for (const Value phi : function_.phis(block)) visit(phi);
    }
    for (uint32_t i = 0; i < number; ++i) {
      ParameterUse& use = result_.parameters[i];
      use.needs_input |= use.is_written && (overwritten_at_returns & bit(i)) == 0;
    }
  }

 private:
  /// Later parameters never count as overwritten.
  static uint64_t bit(uint32_t index) { return index < 64 ? uint64_t{1} << index : 0; }

  Type target(Value pointer) const { return pointee(module_, module_.type(pointer)); }

  void visit(Value user) {
    const Inst& inst = module_[user];
    module_.for_each_operand(inst, [&](Value operand, uint32_t position) {
      const uint32_t number = number_of_[operand];
      if (number == 0) return;
      if (is_debug(inst.op)) return result_.debug_users.push_back(user);
      ParameterUse& use = result_.parameters[number - 1];
      use.is_used = true;
      use.escapes |= position != 0 || inst.has(Flag::Volatile) || !note_access(user, number - 1);
    });
  }

  /// Returns whether `user` is a plain access.
  bool note_access(Value user, uint32_t index) {
    const Inst& inst = module_[user];
    const Value pointer = inst.id(0);
    ParameterUse& use = result_.parameters[index];
    if (inst.op == Op::Load) {
      use.needs_input |= (overwritten_ & bit(index)) == 0;
    } else if (inst.op == Op::Store) {
      use.is_written = true;
      if (pointer == function_.parameters()[index]) overwritten_ |= bit(index);
    } else if (is_access_chain(inst.op)) {
      number_of_.set(user, index + 1);
      use.is_dynamic |= !type_after_constant_indices(module_, target(pointer), module_.operands(inst).subspan(1));
    } else {
      return false;
    }
    return true;
  }

  const Function& function_;
  Module& module_;
  ParameterUses& result_;
  ValueMap<uint32_t> number_of_;  // one more than the index, for parameters and the chains into them
  uint64_t overwritten_ = 0;      // a bit for each parameter that every path to here has stored to as a whole
};

}  // namespace

ParameterUses::ParameterUses(const Function& function)
    : parameters(function.arena(), function.parameters().size()), debug_users(function.arena()) {
  if (!parameters.empty()) ParameterScan(function, *this).run();
}

}  // namespace hone
