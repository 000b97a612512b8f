#include "ir/types.h"

#include "ir/constants.h"
#include "ir/decorations.h"

namespace hone {
namespace {

Flags own_flags(const Module& module, const Inst& type) {
  const auto storage_only_unless = [&](Feature arithmetic) {
    return module.has(arithmetic) || !module.has(Feature::Structured) ? Flags{} : Flags{Flag::StorageOnly};
  };
  switch (type.op) {
    case Op::TypeInt:
      if (type.literal(0) == 8) return storage_only_unless(Feature::Int8);
      return type.literal(0) == 16 ? storage_only_unless(Feature::Int16) : Flags{};
    case Op::TypeFloat:
      // A second literal names another encoding, such as bfloat16, which has no storage-only form.
      return type.literal(0) == 16 && type.literals().size() == 1 ? storage_only_unless(Feature::Float16) : Flags{};
    case Op::TypeBool:
    case Op::TypeVector:
    case Op::TypeVectorIdEXT:
    case Op::TypeMatrix:
    case Op::TypeArray:
    case Op::TypeStruct:
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV: return {};
    case Op::TypePointer:
    case Op::TypeUntypedPointerKHR: {
      const bool is_address = type.literal_as<spv::StorageClass>(0) == spv::StorageClass::PhysicalStorageBuffer;
      return is_address || module.has(Feature::PhysicalPointers) ? Flags{} : Flags{Flag::Opaque};
    }
    case Op::TypeImage:
    case Op::TypeSampler:
    case Op::TypeSampledImage: return {Flag::Opaque, Flag::Handle};
    default: return {Flag::Opaque};
  }
}

}  // namespace

uint32_t array_length(const Module& module, const Inst& array) {
  const uint64_t length = integer_value(module, array.id(1)).value_or(0);
  return length <= INT32_MAX ? static_cast<uint32_t>(length) : 0;
}

void classify_type(Module& module, Type type) {
  const Inst& inst = module[type];
  Flags flags = own_flags(module, inst);
  if (inst.op != Op::TypePointer) {
    for (const Value part : inst.ids()) {
      flags = flags | (module[part].flags & Flags{Flag::Opaque, Flag::StorageOnly, Flag::Volatile});
    }
  }
  if (module.has(Feature::HasVolatile) && any_member_has(module, type, spv::Decoration::Volatile)) {
    flags.add(Flag::Volatile);
  }
  if (flags.has(Flag::Handle)) module.features.add(Feature::HasHandles);
  module.add_flags(type, flags);
}

}  // namespace hone
