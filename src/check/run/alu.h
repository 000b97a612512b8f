// The registers of all lanes, and the little else that a calculation needs.
#pragma once

#include <cstddef>
#include <vector>

#include "check/load/code.h"
#include "check/run/float_unit.h"
#include "check/value.h"

namespace hone::check {

/// Why nothing more can be said about a lane.
struct Loss {
  Lane lane = 0;
  Id instruction = 0;
  const char* what = "";  ///< Completes "OpSDiv %7 ...".
  bool is_fault = true;   ///< Undefined behaviour, and not just something that the interpreter cannot settle.
};

class Alu {
 public:
  /// One component of an operand, indexed by lane. A scalar serves for every component.
  [[nodiscard]] Cell* row(const Operand& operand, size_t component = 0) {
    return &registers[(operand.slot + (component < operand.cells ? component : 0)) * lane_count];
  }
  [[nodiscard]] Cell& at(const Operand& operand, size_t component, Lane lane) { return row(operand, component)[lane]; }

  [[nodiscard]] FloatUnit float_unit(Scalar format, const Instruction& in) const {
    return {format, in, float_modes[static_cast<unsigned>(format)], noise, is_original};
  }

  /// Reports undefined behaviour. The lane stops after this instruction.
  void fault(Lane lane, const Instruction& in, const char* what) { losses.push_back({lane, in.id, what, true}); }
  void give_up(Lane lane, const Instruction& in, const char* why) { losses.push_back({lane, in.id, why, false}); }

  /// The result of arithmetic that has undefined behaviour.
  Cell misbehave(Lane lane, const Instruction& in, const char* what) {
    if (!arithmetic_is_poison) fault(lane, in, what);
    return {0, State::Poison};
  }

  /// For a cell that steers a branch or an access. Loses the lane unless it is defined.
  bool require_defined(Cell cell, Lane lane, const Instruction& in) {
    if (cell.defined()) return true;
    if (cell.state == State::Unsettled) {
      give_up(lane, in, "depends on a value that the specification leaves open");
    } else {
      fault(lane, in, "depends on an undefined value");
    }
    return false;
  }

  /// For an operand, such as a divisor, that is not defined and so might be one that has undefined behaviour. That
  /// excuses the original's lane. It is no fault of the optimized module, which may leave unused components undefined.
  void doubt(Lane lane, const Instruction& in) {
    if (is_original) give_up(lane, in, "has an operand that is not defined");
  }

  std::vector<Cell> registers;
  size_t lane_count = 1;
  std::vector<Lane> active;  ///< In ascending order.
  std::vector<Loss> losses;  ///< Of the current instruction.

  FloatModes float_modes{};
  Noise noise;
  bool is_original = true;
  bool arithmetic_is_poison = false;  ///< Where it would otherwise be undefined behaviour.
  bool checks_indices = true;         ///< Whether forming a pointer past the end of an array is undefined behaviour.
};

}  // namespace hone::check
