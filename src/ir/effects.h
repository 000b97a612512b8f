// What executing an instruction does, beyond giving its result.
#pragma once

#include <array>

#include "ir/pool.h"

namespace hone {

enum class Effect : uint8_t {
  Unknown,     // reads and writes everything: it stays, and stays where it is
  Pure,        // a function of its operands, though it may be undefined for some
  Derivative,  // a function of its operands in the whole quad
  Observes,    // may go if unused, but each execution can give another result
  Terminator,
  Debug,  // describes the program to a debugger, and keeps nothing alive
};

extern const std::array<Effect, op_count> effect_table;

inline Effect effect(Op op) { return effect_table[static_cast<unsigned>(op)]; }

inline bool is_terminator(Op op) { return effect(op) == Effect::Terminator; }
inline bool is_debug(Op op) { return effect(op) == Effect::Debug; }
inline bool is_return(Op op) { return op == Op::Return || op == Op::ReturnValue; }
inline bool is_access_chain(Op op) { return op == Op::AccessChain || op == Op::InBoundsAccessChain; }

/// What a pointer's access chains start from.
inline Value root_pointer(const Pool& pool, Value pointer) {
  while (is_access_chain(pool.op(pointer))) pointer = pool.operand(pointer, 0);
  return pointer;
}

inline bool is_removable_if_unused(const Inst& inst) {
  const Effect kind = effect(inst.op);
  return (kind == Effect::Pure || kind == Effect::Derivative || kind == Effect::Observes) && !inst.has(Flag::Volatile);
}

}  // namespace hone
