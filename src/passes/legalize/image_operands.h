// Where the optional operands of an image instruction lie among its ids. Their mask is its only literal.
#pragma once

#include <bit>

#include "ir/instruction.h"

namespace hone {

inline bool is_gather(Op op) {
  return op == Op::ImageGather || op == Op::ImageDrefGather || op == Op::ImageSparseGather ||
         op == Op::ImageSparseDrefGather;
}

/// Zero for what takes no such operands.
inline Word image_operand_mask(const Inst& inst) {
  const bool takes_them = (inst.op >= Op::ImageSampleImplicitLod && inst.op <= Op::ImageWrite) ||
                          (inst.op >= Op::ImageSparseSampleImplicitLod && inst.op <= Op::ImageSparseDrefGather) ||
                          inst.op == Op::ImageSparseRead;
  return takes_them && !inst.literals().empty() ? inst.literal(0) : 0;
}

/// Where an operand is, or would be inserted.
inline size_t image_operand_position(const Inst& inst, spv::ImageOperands which) {
  using enum spv::ImageOperands;
  constexpr Word with_ids = (Word(MakeTexelVisible) * 2 - 1) | Word(Offsets);
  const Word from_there = image_operand_mask(inst) & with_ids & ~(Word(which) - 1);
  return inst.ids().size() - std::popcount(from_there) - (has_bit(from_there, Grad) ? 1 : 0);
}

}  // namespace hone
