// Identities that hold for every operand, bit for bit, so that they need no freedom from the module.
#include "ir/constants.h"
#include "ir/types.h"
#include "passes/values/arithmetic.h"
#include "passes/values/fold.h"

namespace hone {
namespace {

class Binary {
 public:
  Binary(const Module& module, const Inst& inst)
      : left(inst.id(0)),
        right(inst.id(1)),
        left_bits_(splat_bits(module, left)),
        right_bits_(splat_bits(module, right)) {}

  /// The other operand, if one is `neutral`.
  Value without(uint64_t neutral) const {
    return right_bits_ == neutral ? left : left_bits_ == neutral ? right : Value{};
  }
  Value without_right(uint64_t neutral) const { return right_bits_ == neutral ? left : Value{}; }
  /// The operand that is `absorbing`, if one is.
  Value absorbed_by(uint64_t absorbing) const {
    return right_bits_ == absorbing ? right : left_bits_ == absorbing ? left : Value{};
  }

  Value left;
  Value right;

 private:
  std::optional<uint64_t> left_bits_;
  std::optional<uint64_t> right_bits_;
};

Value either(Value first, Value second) { return first ? first : second; }

Value fold_integer(const Module& module, const Inst& inst) {
  const Binary x(module, inst);
  const Inst& type = module[scalar_type(module, inst.type)];
  const uint64_t ones = type.op == Op::TypeInt ? low_bits(UINT64_MAX, type.literal(0)) : 1;
  switch (inst.op) {
    case Op::IAdd:
    case Op::BitwiseXor:
    case Op::LogicalNotEqual: return x.without(0);
    case Op::LogicalEqual: return x.without(1);
    case Op::IMul: return either(x.without(1), x.absorbed_by(0));
    case Op::UDiv:
    case Op::SDiv: return x.without_right(1);
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return either(x.without(ones), x.absorbed_by(0));
    case Op::BitwiseOr:
    case Op::LogicalOr: return either(x.without(0), x.absorbed_by(ones));
    default: return x.without_right(0);
  }
}

Value fold_float(const Module& module, const Inst& inst) {
  const Inst& type = module[scalar_type(module, inst.type)];
  // Where denormals are flushed, multiplying by one flushes them.
  if (type.op != Op::TypeFloat || type.literals().size() != 1) return {};
  const FloatMode& mode = module.float_modes[type.literal(0)];
  if (mode.denormals == Denormals::Flushed || mode.denormals == Denormals::Unknown) return {};
  const Binary x(module, inst);
  const uint64_t one = float_one(type.literal(0));
  if (inst.op == Op::FMul) return x.without(one);
  if (inst.op == Op::FSub) return mode.rounding != Rounding::Nearest ? Value{} : x.without_right(0);
  return x.without_right(one);
}

Value fold_select(const Module& module, const Inst& inst) {
  if (inst.id(1) == inst.id(2)) return inst.id(1);
  const std::optional<uint64_t> condition = splat_bits(module, inst.id(0));
  return condition ? inst.id(*condition != 0 ? 1 : 2) : Value{};
}

/// The operand of the operand, if that is an instruction `inner`.
Value through(const Module& module, const Inst& inst, Op inner) {
  return module.op(inst.id(0)) == inner ? module.operand(inst.id(0), 0) : Value{};
}

}  // namespace

Value fold_identity(Module& module, const Inst& inst) {
  switch (inst.op) {
    case Op::IAdd:
    case Op::ISub:
    case Op::IMul:
    case Op::UDiv:
    case Op::SDiv:
    case Op::BitwiseAnd:
    case Op::BitwiseOr:
    case Op::BitwiseXor:
    case Op::ShiftLeftLogical:
    case Op::ShiftRightLogical:
    case Op::ShiftRightArithmetic:
    case Op::LogicalAnd:
    case Op::LogicalOr:
    case Op::LogicalEqual:
    case Op::LogicalNotEqual: return fold_integer(module, inst);
    case Op::FSub:
    case Op::FMul:
    case Op::FDiv:
    case Op::VectorTimesScalar: return fold_float(module, inst);
    case Op::Select: return fold_select(module, inst);
    case Op::Not:
    case Op::LogicalNot:
    case Op::SNegate: return through(module, inst, inst.op);
    case Op::Bitcast: return module.type(inst.id(0)) == inst.type ? inst.id(0) : through(module, inst, Op::Bitcast);
    case Op::CopyLogical: return through(module, inst, Op::CopyLogical);
    case Op::Image: return through(module, inst, Op::SampledImage);
    default: return {};
  }
}

}  // namespace hone
