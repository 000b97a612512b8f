// Structs and arrays that differ only in their offsets and strides.
#pragma once

#include "ir/builder.h"

namespace hone {

/// Whether the types differ in nothing but layout. Each part that does comes out of `budget`.
inline bool can_convert_layout(const Module& module, Type from, Type to, unsigned& budget) {
  if (from == to) return bool(from);
  const Op op = module.op(from);
  const uint32_t count = member_count(module, from);
  if ((op != Op::TypeStruct && op != Op::TypeArray) || op != module.op(to) || count != member_count(module, to) ||
      count == 0 || count > budget)
    return false;
  budget -= count;
  for (uint32_t i = 0; i < count; ++i) {
    if (!can_convert_layout(module, member_type(module, from, i), member_type(module, to, i), budget)) return false;
  }
  return true;
}

inline Value convert_layout(const Module& module, Builder& builder, Value value, Type to) {
  if (module.type(value) == to) return value;
  Vector<Value> members(module.arena());
  for (uint32_t i = 0; i < member_count(module, to); ++i)
    members.push_back(convert_layout(module, builder, builder.extract(value, i), member_type(module, to, i)));
  return builder.emit(Op::CompositeConstruct, to, members);
}

}  // namespace hone
