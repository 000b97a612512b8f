// The kinds of instruction that can work on floats of less precision.
#pragma once

#include "ir/types.h"

namespace hone {

/// Whether the type is a scalar, vector or matrix of IEEE floats of this width.
inline bool is_made_of_floats(const Module& module, Type type, Word width) {
  if (module.op(type) == Op::TypeMatrix) type = module[type].id(0);
  const Inst& scalar = module[scalar_type(module, type)];
  return scalar.op == Op::TypeFloat && scalar.literals().size() == 1 && scalar.literal(0) == width;
}

/// It picks or arranges the components of its operands, and so commutes with rounding.
inline bool moves_components(Op op) {
  return (op >= Op::VectorExtractDynamic && op <= Op::Transpose) || op == Op::Phi || op == Op::Select;
}

/// It computes a float, and is defined for each width.
inline bool is_float_arithmetic(Op op) {
  using enum Op;
  switch (op) {
    case ConvertSToF:
    case ConvertUToF:
    case FConvert:
    case FNegate:
    case FAdd:
    case FSub:
    case FMul:
    case FDiv:
    case FRem:
    case FMod:
    case GlslFMin:
    case GlslFMax:
    case GlslFClamp:
    case GlslLdexp: return true;
    case GlslSAbs:
    case GlslSSign:
    case GlslIMix: return false;
    default:
      return (op >= VectorTimesScalar && op <= Dot) || (op >= GlslRound && op <= GlslMatrixInverse) ||
             (op >= GlslFMix && op <= GlslFma) || (op >= GlslLength && op <= GlslRefract) ||
             (op >= GlslNMin && op <= GlslNClamp);
  }
}

inline bool is_float_comparison(Op op) { return op >= Op::FOrdEqual && op <= Op::FUnordGreaterThanEqual; }

}  // namespace hone
