// Local simplifications of one instruction, whose operands are up to date and already as simple as they get.
//
// Each returns a value that is equal to the instruction, or none. Some rewrite the instruction in place instead.
// The caller checks that the types agree.
#pragma once

#include "ir/function.h"

namespace hone {

inline bool may_be_copy(Op op) {
  return op == Op::Select || op == Op::Bitcast || op == Op::CopyLogical || op == Op::Image;
}

/// For those: a select that has no choice, or a round trip.
Value fold_copy(const Module& module, const Inst& inst);

/// The opcode says how these read their integers, and the operands' own signedness does not matter.
inline bool ignores_signedness(Op op) {
  switch (op) {
    case Op::IAdd:
    case Op::ISub:
    case Op::IMul:
    case Op::SNegate:
    case Op::ConvertSToF:
    case Op::ConvertUToF: return true;
    default: return (op >= Op::IEqual && op <= Op::SLessThanEqual) || (op >= Op::ShiftRightLogical && op <= Op::Not);
  }
}

/// Lets such an operation take its operands from before a cast between signed and unsigned. Returns whether it did.
bool skip_sign_casts(Function& function, Value value);

/// Extracts, and inserts and constructs of structs, arrays and matrices.
Value fold_extract(Function& function, Value extract);
Value fold_insert(Function& function, Value insert);
Value fold_aggregate(Function& function, Value construct);

/// A construct, insert or shuffle that yields a vector.
Value fold_vector(Function& function, Value vector);

}  // namespace hone
