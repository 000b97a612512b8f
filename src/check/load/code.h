// Instructions in the form in which they run.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "check/address.h"
#include "check/load/types.h"

namespace hone::check {

class Alu;
class Machine;
struct Instruction;

/// Computes registers from registers, for the active lanes.
using Calculation = void (*)(Alu&, const Instruction&);
/// Does anything else.
using Action = void (*)(Machine&, const Instruction&);

/// A run of registers, or a literal. The default is register 0, which is always undefined.
struct Operand {
  uint32_t slot = 0;
  uint32_t cells = 1;
  const Type* type = &void_type;
  const Type* pointee = &void_type;  ///< As it is laid out where this pointer points.
  Word word = 0;                     ///< The literal or the id. For a label, the block's rank.
  bool is_literal = false;

  [[nodiscard]] Scalar scalar() const { return type->scalar; }
  [[nodiscard]] unsigned width() const { return bit_width(type->scalar); }
};

inline constexpr Operand missing_operand;

/// The decorations that change what an instruction computes.
struct Modifiers {
  std::optional<Word> fast_math;
  std::optional<FPRoundingMode> rounding;
  bool no_contraction = false;
  bool saturated = false;
  bool no_signed_wrap = false;
  bool no_unsigned_wrap = false;
};

/// No handler can be led astray by an invalid module: an operand that is missing reads as undefined, and a component
/// that is missing as component 0.
struct Instruction {
  Calculation calculation = nullptr;
  Action action = nullptr;  ///< If there is no calculation.
  Op op = Op::Nop;
  Modifiers modifiers{};
  Id id = 0;
  uint32_t cost = 1;  ///< In steps for each lane.
  Operand result{};
  std::vector<Operand> operands{};

  [[nodiscard]] const Operand& operator[](size_t index) const {
    return index < operands.size() ? operands[index] : missing_operand;
  }
};

/// What a function may do, as far as that decides how it is run and compared.
struct Traits {
  bool sees_quad = false;
  bool sees_group = false;
  bool writes_shared_memory = false;
  bool has_atomics = false;
  bool has_effect = false;  ///< That can be seen from outside.

  Traits& operator|=(const Traits& other) {
    sees_quad |= other.sees_quad;
    sees_group |= other.sees_group;
    writes_shared_memory |= other.writes_shared_memory;
    has_atomics |= other.has_atomics;
    has_effect |= other.has_effect;
    return *this;
  }
};

struct Block {
  Id label = 0;
  uint32_t start = 0;      ///< In the function's code.
  bool reachable = false;  ///< By branches, and without ending in OpUnreachable.
};

struct Function {
  Id id = 0;
  const Type* result_type = &void_type;
  std::vector<Operand> parameters;
  std::vector<Address> copies;  ///< For each parameter: where a ByVal pointer's object is copied to, or 0.
  std::vector<Block> blocks;    ///< By rank; see block_order.h. An import has none.
  std::vector<Instruction> code;
  std::vector<Id> callees;
  std::vector<Id> globals;  ///< The variables that it names.
  Traits traits;
};

}  // namespace hone::check
