#include "ir/constants.h"

#include "ir/types.h"

namespace hone {

std::optional<uint64_t> splat_bits(const Module& module, Value value) {
  const Inst& inst = module[value];
  if (!is_constant(inst.op)) return std::nullopt;
  if (!is_vector(module, inst.type)) return scalar_bits(module, value);
  if (inst.op == Op::ConstantNull) return 0;
  if (inst.ids().empty()) return std::nullopt;
  for (const Value component : inst.ids()) {
    if (component != inst.id(0)) return std::nullopt;
  }
  return scalar_bits(module, inst.id(0));
}

Value scalar_constant(Module& module, Type type, uint64_t bits) {
  const Inst& inst = module[type];
  if (!is_scalar_type(inst)) return {};
  if (inst.op == Op::TypeBool) return module.intern(bits != 0 ? Op::ConstantTrue : Op::ConstantFalse, type);
  // A narrow signed integer fills its word with the sign; anything else, with zeros.
  const Word width = inst.literal(0);
  const bool is_signed = inst.op == Op::TypeInt && inst.literal(1) != 0;
  bits = is_signed ? static_cast<uint64_t>(sign_extend(bits, width)) : low_bits(bits, width);
  const std::array<Word, 2> words = {static_cast<Word>(bits), static_cast<Word>(bits >> 32)};
  return module.intern(Op::Constant, type, {}, Literals(words.data(), width > 32 ? 2 : 1));
}

Value splat_constant(Module& module, Type type, uint64_t bits) {
  const Value scalar = scalar_constant(module, scalar_type(module, type), bits);
  if (!scalar || !is_vector(module, type)) return scalar;
  if (member_count(module, type) > max_members) return {};
  const Vector<Value> components(module.arena(), member_count(module, type), scalar);
  return module.intern(Op::ConstantComposite, type, components);
}

Value constant_member(Module& module, Value composite, uint32_t index) {
  const Inst& inst = module[composite];
  const Type type = member_type(module, inst.type, index);
  if (!type) return {};
  switch (inst.op) {
    case Op::ConstantComposite:
    case Op::SpecConstantComposite: return index < inst.ids().size() ? inst.id(index) : Value{};
    case Op::Undef: return undef(module, type);
    case Op::ConstantNull:
      return is_scalar_type(module[type]) ? scalar_constant(module, type, 0) : module.intern(Op::ConstantNull, type);
    default: return {};
  }
}

}  // namespace hone
