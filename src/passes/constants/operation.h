// An instruction whose operands are all known, and the families of opcodes that can evaluate one.
#pragma once

#include "passes/constants/float_unit.h"
#include "passes/constants/numbers.h"

namespace hone {

/// Types are not validated, so an evaluator may meet any shapes. It must then stay within `Numbers::capacity`, and may
/// give any result.
struct ConstantOperation {
  static constexpr size_t max_operands = 4;

  const Module& module;
  Value value;
  Op op;
  size_t operand_count = 0;
  std::array<Numbers, max_operands> operands{};
  Numbers result{};  // comes with its shape
  Numbers second{};  // the other member of a result that is a struct

  FloatUnit float_unit(unsigned width) const { return {module, value, width}; }

  /// Sets each component of the result, unless `component(index)` gives none.
  template <class Component>
  bool for_each_component(Component component) {
    for (uint32_t i = 0; i < result.count(); ++i) {
      const std::optional<uint64_t> bits = component(i);
      if (!bits) return false;
      result.bits[i] = *bits;
    }
    return true;
  }
};

// Each fills in the result, in which bits beyond the width do not count. It declines the opcodes of the other families,
// operands for which the result is undefined, and what the module leaves to the device.
bool evaluate_integers(ConstantOperation& operation);
bool evaluate_wide_integers(ConstantOperation& operation);
bool evaluate_floats(ConstantOperation& operation);
bool evaluate_geometry(ConstantOperation& operation);
bool evaluate_conversion(ConstantOperation& operation);

/// One component of an integer or boolean operation.
std::optional<uint64_t> evaluate_integer(Op op, std::span<const Scalar> operands);

}  // namespace hone
