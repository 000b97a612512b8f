// SPIR-V spreads "volatile" and "constant" over variables, members, operands and built-ins. The reader gathers them
// into two flags, so that a pass asks only the instruction at hand.
#pragma once

#include "ir/module.h"

namespace hone {

/// Sets `Volatile` and `ReadOnly` on a variable or parameter.
void classify_variable(Module& module, Value variable);

/// Sets `Volatile` on a load, store or image read whose own operands say so.
inline void classify_access(Module& module, Value access) {
  const Inst& inst = module[access];
  if (inst.literals().empty()) return;
  const bool is_image = inst.op != Op::Load && inst.op != Op::Store;
  const Word mask = inst.literal(0);
  if (is_image ? has_bit(mask, spv::ImageOperands::VolatileTexel) : has_bit(mask, spv::MemoryAccess::Volatile)) {
    module.add_flags(access, {Flag::Volatile});
  }
}

/// Once all is read, sets `Volatile` on each access that may reach memory decorated so.
void mark_accesses_of_volatile_memory(Module& module);

}  // namespace hone
