// Works out operations whose operands are constants.
#pragma once

#include "ir/constants.h"
#include "ir/effects.h"

namespace hone {

/// The result of a pure operation whose operands are all constants, if it can be had. Otherwise none.
Value fold_constants(Module& module, Value value);

/// The same for any instruction whose operands are up to date.
inline Value fold_if_constant(Module& module, Value value) {
  const Inst& inst = module[value];
  const auto is_known = [&](Value operand) { return is_constant(module.op(operand)); };
  if (effect(inst.op) != Effect::Pure || inst.ids().empty() || !std::ranges::all_of(inst.ids(), is_known)) return {};
  // A rounding mode, for one, is part of what its instruction means.
  if (inst.has(Flag::Decorated) || module[inst.type].has(Flag::StorageOnly)) return {};

  Value result = inst.id(0);
  if (inst.op == Op::CompositeExtract) {
    for (const Word index : inst.literals()) result = constant_member(module, result, index);
  } else if (inst.op != Op::CopyObject) {
    result = fold_constants(module, value);
  }
  return is_known(result) && module.type(result) == inst.type ? result : Value{};
}

}  // namespace hone
