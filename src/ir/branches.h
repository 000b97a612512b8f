// Reading terminators.
#pragma once

#include "ir/constants.h"
#include "ir/function.h"

namespace hone {

/// The position of the successor that a conditional branch or a switch takes, if its operand has these bits.
inline uint32_t successor_taken(const Module& module, Value branch, uint64_t bits) {
  const Inst& inst = module[branch];
  if (inst.op == Op::BranchConditional) return bits != 0 ? 0 : module.block(branch)->successors.size() - 1;
  const unsigned width = module[module.type(module.operand(branch, 0))].literal(0);
  const size_t stride = switch_case_words(module, branch);
  for (size_t i = 0; i < inst.literals().size(); i += stride) {
    const uint64_t high = stride > 2 ? inst.literal(i + 1) : 0;
    if (low_bits(high << 32 | inst.literal(i), width) == bits) return inst.literal(i + stride - 1);
  }
  return 0;
}

}  // namespace hone
