// The memory operands of an access, and the plain loads and stores that other ways to reach memory stand for.
#pragma once

#include "ir/function.h"

namespace hone {

/// One mask, with its parameters.
struct MemoryOperands {
  Word mask = 0;
  Word alignment = 0;
  Value available_scope{};
  Value visible_scope{};
  Value alias_scope{};
  Value no_alias{};

  void add(spv::MemoryAccess bit) { mask |= static_cast<Word>(bit); }
  void remove(spv::MemoryAccess bit) { mask &= ~static_cast<Word>(bit); }
};

/// The operands of an instruction that ends in memory operands.
struct AccessOperands {
  /// `fixed_count` ids come before the first mask.
  AccessOperands(const Module& module, Value access, size_t fixed_count);

  /// The second mask is written only if it is asked for.
  void write(Function& function, Value access) const;

  size_t fixed_count;
  MemoryOperands first;
  MemoryOperands second;  // for the source of a copy; like the first, if there is no second mask
  bool has_second = false;
};

/// The type of what an OpCopyMemory copies.
Type copied_type(const Module& module, Value copy);

struct SplitCopy {
  Value load;
  Value store;
};

/// Replaces an OpCopyMemory by a load and a store. Throws an `InputError` if no value can have the type.
SplitCopy split_copy(Function& function, Value copy);

/// Replaces a Modf or Frexp by the form that returns a struct, and a store, which it returns.
Value split_second_result(Function& function, Value value);

inline bool stores_second_result(Op op) { return op == Op::GlslModf || op == Op::GlslFrexp; }

}  // namespace hone
