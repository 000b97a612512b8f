// The meaning of each instruction, by family. Each function gives the handler for an opcode of its family, or null.
#pragma once

#include <cstddef>
#include <optional>

#include "check/load/code.h"

namespace hone::check {

Calculation integer_calculation(Op op);
Calculation float_calculation(Op op);
Calculation conversion_calculation(Op op);
Calculation composite_calculation(Op op);
Calculation elementary_calculation(Op op);
Calculation geometric_calculation(Op op);
Calculation opencl_calculation(Op op);

Action memory_action(Op op);
Action control_action(Op op);
Action atomic_action(Op op);
Action image_action(Op op);
Action derivative_action(Op op);
Action group_action(Op op);
Action cooperative_matrix_action(Op op);
/// Takes every opcode: what the interpreter cannot compute is a function of its operands, or an effect, or both.
Action external_action(Op op);

/// Fills the result with the operands' cells, and repeats them if they are too few.
void concatenate(Alu& alu, const Instruction& in);
void call_import(Machine& machine, const Instruction& in);

bool uses_implicit_lod(Op op);
/// Whether the instruction can be seen from outside, other than through memory.
bool is_recorded_effect(const Instruction& in);

/// Which operands of an access chain are which. Operand 0 always gives the type that is indexed.
struct ChainShape {
  size_t base = 0;
  size_t first_index = 1;
  bool steps_over_elements = false;  ///< By the operand that follows the base.
};
std::optional<ChainShape> chain_shape(Op op);

}  // namespace hone::check
