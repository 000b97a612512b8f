// Reading and making constants. A specialization constant is not one: its default is not its value.
#pragma once

#include <optional>

#include "ir/module.h"

namespace hone {

inline bool is_constant(Op op) {
  return op == Op::Constant || op == Op::ConstantComposite || op == Op::ConstantTrue || op == Op::ConstantFalse ||
         op == Op::ConstantNull;
}

constexpr uint64_t low_bits(uint64_t bits, unsigned width) {
  return width >= 64 ? bits : bits & ((uint64_t{1} << width) - 1);
}

constexpr int64_t sign_extend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

inline bool is_scalar_type(const Inst& type) {
  if (type.op == Op::TypeBool) return true;
  return (type.op == Op::TypeInt || type.op == Op::TypeFloat) && type.literal(0) >= 1 && type.literal(0) <= 64;
}

/// The bits of an OpConstant, zero-extended.
inline uint64_t literal_bits(const Inst& constant, unsigned width) {
  const uint64_t high = constant.literals().size() > 1 ? constant.literal(1) : 0;
  return low_bits(high << 32 | constant.literal(0), width);
}

/// The bits of a scalar constant, zero-extended. True is 1.
inline std::optional<uint64_t> scalar_bits(const Module& module, Value value) {
  const Inst& inst = module[value];
  switch (inst.op) {
    case Op::ConstantTrue: return 1;
    case Op::ConstantFalse: return 0;
    case Op::ConstantNull: return is_scalar_type(module[inst.type]) ? std::optional<uint64_t>(0) : std::nullopt;
    case Op::Constant: {
      const Inst& type = module[inst.type];
      if (type.op == Op::TypeBool || !is_scalar_type(type)) return std::nullopt;
      return literal_bits(inst, type.literal(0));
    }
    default: return std::nullopt;
  }
}

/// The same, for integers only.
inline std::optional<uint64_t> integer_value(const Module& module, Value value) {
  const Inst& inst = module[value];
  if (inst.op != Op::Constant && inst.op != Op::ConstantNull) return std::nullopt;
  return module.op(inst.type) == Op::TypeInt ? scalar_bits(module, value) : std::nullopt;
}

/// The bits of a scalar constant, or of a vector constant whose components are all equal.
std::optional<uint64_t> splat_bits(const Module& module, Value value);

Value scalar_constant(Module& module, Type type, uint64_t bits);
/// A scalar constant, or a vector with it in each component.
Value splat_constant(Module& module, Type type, uint64_t bits);
inline Value undef(Module& module, Type type) { return module.intern(Op::Undef, type); }

/// A member of a composite that is a constant, a list of specialization constants or undefined. Otherwise none.
Value constant_member(Module& module, Value composite, uint32_t index);

}  // namespace hone
