// What DebugValue and DebugDeclare say about a source variable, and how that is kept true when values go.
//
// A DebugValue holds from where it is executed until the next for the same part of the same variable. So one whose
// value is gone must stay and say so: without it, a debugger would go on showing the value before.
#pragma once

#include "ir/function.h"

namespace hone {

/// The positions of the ids of a DebugValue or DebugDeclare.
namespace debug_operand {
inline constexpr size_t set = 0;
inline constexpr size_t variable = 1;
inline constexpr size_t described = 2;  // the value, or the memory that holds it
inline constexpr size_t expression = 3;
inline constexpr size_t indices = 4;  // the part of the variable that is meant
}  // namespace debug_operand

inline bool is_debug_global(const Inst& inst, spv::DebugOp op) {
  return inst.op == Op::DebugInfo && inst.literal_as<spv::DebugOp>(0) == op;
}

/// Whether the module's set of debug information has a DebugValue that names its variable. The oldest set has not.
bool can_describe_values(const Module& module);

/// The DebugInlinedAt in force at an instruction. Each inlined call has its own instance of the callee's variables.
inline Value frame_of(const Module& module, Value instruction) {
  return module.locations[module.location(instruction)].inlined_at;
}

/// The pointer behind which `debug` says that a variable, or part of one, lies as it is. Or none. A DebugValue says
/// that with the expression Deref.
Value declared_memory(const Module& module, Value debug);

/// What stands for a lost value of `type` in `debug`: OpUndef for numbers, and otherwise DebugInfoNone, which keeps no
/// type alive. `type` may be none.
Value lost_value(Module& module, const Inst& debug, Type type);

inline bool is_lost(const Module& module, Value value) {
  return module.op(value) == Op::Undef || is_debug_global(module[value], spv::DebugOp::InfoNone);
}

/// For a debug instruction with an operand that it can no longer name. A DebugValue then says that the value is lost,
/// and anything else is erased.
void lose_value(Function& function, Value debug);
/// The same where the value's type may go too.
void lose_value_with_its_type(Function& function, Value debug);

/// A copy of `debug`, just before `position`, which says of the part at `path` what `debug` says of the whole, with
/// `part` in the place of the value or memory. None if the path would be too long.
Value describe_part(Function& function, Value debug, Value position, Value part, Literals path);

/// Brings the debug instructions of a finished function into the form that is written, and drops the idle ones.
void settle_debug_values(Function& function);

}  // namespace hone
