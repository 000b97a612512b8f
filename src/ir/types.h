// Questions about types. Each gives a harmless answer for a value that is not the kind of type asked about, since
// hone does not validate the types of operands.
#pragma once

#include "ir/module.h"

namespace hone {

inline Type pointee(const Module& module, Type pointer) {
  return module.op(pointer) == Op::TypePointer ? module[pointer].id(0) : Type{};
}

inline bool is_pointer_to(const Module& module, Type type, spv::StorageClass storage) {
  const Inst& inst = module[type];
  return (inst.op == Op::TypePointer || inst.op == Op::TypeUntypedPointerKHR) &&
         inst.literal_as<spv::StorageClass>(0) == storage;
}

inline Type local_pointer_to(Module& module, Type type) {
  return module.intern(Op::TypePointer, {}, {type}, {static_cast<Word>(spv::StorageClass::Function)});
}

inline Type uint_type(Module& module) { return module.intern(Op::TypeInt, {}, {}, {32, 0}); }
inline Type bool_type(Module& module) { return module.intern(Op::TypeBool, {}); }

inline bool is_vector(const Module& module, Type type) { return module.op(type) == Op::TypeVector; }
inline bool is_aggregate(const Module& module, Type type) {
  const Op op = module.op(type);
  return op == Op::TypeStruct || op == Op::TypeArray || op == Op::TypeMatrix;
}

/// The components of a vector, and the type itself for anything else.
inline Type scalar_type(const Module& module, Type type) { return is_vector(module, type) ? module[type].id(0) : type; }

inline Type without_arrays(const Module& module, Type type) {
  while (module.op(type) == Op::TypeArray || module.op(type) == Op::TypeRuntimeArray) type = module[type].id(0);
  return type;
}

inline bool can_phi(const Module& module, Type type) {
  return type && !module[type].flags.has_any({Flag::Opaque, Flag::StorageOnly});
}

/// Zero unless that is known now.
uint32_t array_length(const Module& module, const Inst& array);

/// Zero unless the type is a vector, matrix, struct or array whose size is known now.
inline uint32_t member_count(const Module& module, Type type) {
  const Inst& inst = module[type];
  if (inst.op == Op::TypeVector || inst.op == Op::TypeMatrix) return inst.literal(0);
  if (inst.op == Op::TypeStruct) return static_cast<uint32_t>(inst.ids().size());
  return inst.op == Op::TypeArray ? array_length(module, inst) : 0;
}

/// None unless `index` is below `member_count`.
inline Type member_type(const Module& module, Type type, uint64_t index) {
  if (index >= member_count(module, type)) return {};
  const Inst& inst = module[type];
  return inst.id(inst.op == Op::TypeStruct ? index : 0);
}

/// Works out a type's flags from its operands and decorations. `Module::add_global` does that for each new one.
void classify_type(Module& module, Type type);

}  // namespace hone
