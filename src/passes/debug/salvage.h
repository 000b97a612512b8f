// Keeps what can be kept of a DebugValue whose value goes.
//
//   v = construct(a, b);  DebugValue x = v      =>      DebugValue x[0] = a;  DebugValue x[1] = b
//   v = insert(a, w, 1);  DebugValue x = v      =>      DebugValue x = w;  DebugValue x[1] = a
#pragma once

#include "ir/types.h"
#include "passes/debug/debug_values.h"

namespace hone {

/// `IsGone` tells the values that may no longer be named. They must still be readable.
template <class IsGone>
class Salvager {
 public:
  Salvager(Function& function, IsGone is_gone)
      : function_(function), module_(function.module()), is_gone_(is_gone), pending_(function.arena()) {}

  /// Takes any debug instruction.
  void repair(Value debug) {
    const Inst& inst = module_[debug];
    if (inst.has(Flag::Erased)) return;
    uint32_t gone = 0;
    module_.for_each_operand(inst, [&](Value operand, uint32_t /*position*/) { gone += is_gone_(operand) ? 1 : 0; });
    if (gone == 0) return;
    if (gone != 1 || !gives_plain_value(inst)) return lose_value(function_, debug);

    budget_ = max_parts;
    pending_.push_back(debug);
    while (!pending_.empty()) take_apart(pending_.pop_back());
  }

 private:
  static constexpr uint32_t max_parts = 64;

  bool gives_plain_value(const Inst& inst) const {
    return inst.op == Op::DebugValue && inst.ids().size() > debug_operand::expression &&
           is_gone_(inst.id(debug_operand::described)) && module_[inst.id(debug_operand::expression)].ids().size() == 1;
  }

  void take_apart(Value debug) {
    const Value value = module_.operand(debug, debug_operand::described);
    if (!is_gone_(value)) return;
    const Inst& inst = module_[value];
    if (inst.ids().empty() || inst.ids().size() > budget_) return lose_value(function_, debug);
    budget_ -= inst.ids().size();
    switch (inst.op) {
      case Op::CompositeConstruct: return describe_members(debug, value);
      case Op::CompositeInsert:
        if (!add_part(debug, module_.operand(value, 0), inst.literals())) return lose_value(function_, debug);
        [[fallthrough]];
      case Op::CopyObject:
      case Op::CopyLogical:
        function_.set_operand(debug, debug_operand::described, module_.resolve(inst.ids().back()));
        return pending_.push_back(debug);
      default: return lose_value(function_, debug);
    }
  }

  /// What is lost stays with `debug`, which comes first and is about the whole.
  void describe_members(Value debug, Value construct) {
    const Type type = module_.type(construct);
    uint32_t position = 0;
    uint32_t described = 0;
    for (const Value member : module_.operands(construct)) {
      const Type member_is = module_.type(member);
      const bool may_be_kept =
          !is_lost(module_, member) && (!is_gone_(member) || member_count(module_, member_is) != 0);
      if (may_be_kept && member_is == member_type(module_, type, position) && add_part(debug, member, {position}))
        ++described;
      position += is_vector(module_, type) && is_vector(module_, member_is) ? member_count(module_, member_is) : 1;
    }
    if (described != 0 && described == member_count(module_, type)) return function_.erase(debug);
    lose_value(function_, debug);
  }

  bool add_part(Value debug, Value part, Literals path) {
    const Value added = describe_part(function_, debug, module_[debug].next(), part, path);
    if (added) pending_.push_back(added);
    return bool(added);
  }

  Function& function_;
  Module& module_;
  IsGone is_gone_;
  Vector<Value> pending_;
  uint32_t budget_ = 0;
};

/// For the usual case, in which what is gone has been erased and not yet swept.
inline auto salvager_of_erased(Function& function) {
  return Salvager(function, [&module = function.module()](Value value) { return module[value].has(Flag::Erased); });
}

}  // namespace hone
