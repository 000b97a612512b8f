// Turns one statement into an instruction that can run.
#pragma once

#include "check/load/code.h"

namespace hone::check {

class Program;

/// The statement's result and operands must have been given registers. An OpSpecConstantOp decodes as the operation
/// that it names. Throws CannotRun.
Instruction decode(const Program& program, Id id);

/// An instruction that fills `to` with copies of `from`.
Instruction make_copy(const Operand& to, const Operand& from, Id id);

/// The type that an access chain arrives at, as it is laid out there.
const Type& chain_pointee(const Program& program, const Instruction& chain);

bool is_access_chain(Op op);

/// What running the instruction may involve.
Traits traits_of(const Instruction& instruction);

}  // namespace hone::check
