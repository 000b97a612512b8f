// Instructions that only hand a value on, whatever its type.
//
//   select(c, a, a)  =>  a            bitcast(bitcast(a))  =>  a      where the types agree
#include "ir/constants.h"
#include "ir/types.h"
#include "passes/values/fold.h"

namespace hone {
namespace {

Value fold_select(const Module& module, const Inst& inst) {
  if (inst.id(1) == inst.id(2)) return inst.id(1);
  const std::optional<uint64_t> condition = splat_bits(module, inst.id(0));
  return condition ? inst.id(*condition != 0 ? 1 : 2) : Value{};
}

/// The operand of the operand, if that is an instruction `inner`.
Value through(const Module& module, const Inst& inst, Op inner) {
  return module.op(inst.id(0)) == inner ? module.operand(inst.id(0), 0) : Value{};
}

bool only_changes_signedness(const Module& module, const Inst& cast) {
  const Type from = module.type(module.resolve(cast.id(0)));
  const Inst& before = module[scalar_type(module, from)];
  const Inst& after = module[scalar_type(module, cast.type)];
  return before.op == Op::TypeInt && after.op == Op::TypeInt && before.literal(0) == after.literal(0) &&
         member_count(module, from) == member_count(module, cast.type);
}

}  // namespace

Value fold_copy(const Module& module, const Inst& inst) {
  switch (inst.op) {
    case Op::Select: return fold_select(module, inst);
    case Op::Bitcast: return module.type(inst.id(0)) == inst.type ? inst.id(0) : through(module, inst, Op::Bitcast);
    case Op::CopyLogical: return through(module, inst, Op::CopyLogical);
    case Op::Image: return through(module, inst, Op::SampledImage);
    default: return {};
  }
}

bool skip_sign_casts(Function& function, Value value) {
  const Module& module = function.module();
  const Inst& inst = module[value];
  // A relaxed operand may have lost its high bits, which come back according to its signedness.
  if (inst.has(Flag::RelaxedPrecision)) return false;
  bool has_changed = false;
  for (size_t i = 0; i < inst.ids().size(); ++i) {
    const Inst& cast = module[inst.id(i)];
    if (cast.op != Op::Bitcast || cast.flags.has_any({Flag::NonUniform, Flag::Decorated})) continue;
    const Value source = module.resolve(cast.id(0));
    if (!only_changes_signedness(module, cast) || module[source].has(Flag::RelaxedPrecision)) continue;
    function.set_operand(value, i, source);
    has_changed = true;
  }
  return has_changed;
}

}  // namespace hone
