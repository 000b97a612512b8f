// The three walks of code motion, and what they share.
#pragma once

#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/speculation.h"
#include "passes/motion/regions.h"

namespace hone {

/// Returns whether it has left code without a use.
bool merge_equal_work(Function& function, const Regions& regions);
void hoist_from_loops(Function& function, const Regions& regions);
void sink_into_branches(Function& function, const Regions& regions);

/// Whether an instruction gives the same result wherever its operands reach. It may still be undefined for some.
inline bool can_move(const Module& module, Value value) {
  const Inst& inst = module[value];
  if (inst.op == Op::Load) {
    // Such a load expects memory to be written from outside this shader.
    if (!inst.literals().empty() && has_bit(inst.literal(0), spv::MemoryAccess::NonPrivatePointer)) return false;
    if (!module[root_pointer(module, module.operand(value, 0))].has(Flag::ReadOnly)) return false;
  } else if (effect(inst.op) != Effect::Pure) {
    return false;
  }
  return !is_tied_to_its_place(module, value);
}

/// Whether an invocation may never get past the instruction, as with a call of a function that discards.
inline bool may_halt(Op op) { return effect(op) == Effect::Unknown && op != Op::Store; }

inline void move_before(Function& function, Value position, Value value) {
  function.take(value);
  function.insert(position, value);
}

}  // namespace hone
