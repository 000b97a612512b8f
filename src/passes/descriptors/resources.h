// Questions about the variables that descriptors are bound to, and how they appear in the interface map.
#pragma once

#include <string>

#include "hone/hone.h"
#include "ir/decorations.h"
#include "ir/names.h"
#include "ir/types.h"
#include "passes/interface/locations.h"

namespace hone::descriptors {

inline spv::StorageClass storage_of(const Module& module, Value variable) {
  return module[variable].literal_as<spv::StorageClass>(0);
}

inline bool is_array_type(const Module& module, Type type) {
  return module.op(type) == Op::TypeArray || module.op(type) == Op::TypeRuntimeArray;
}

/// The type of what a variable holds, be its pointer typed or not.
Type content_type(const Module& module, Value variable);
inline Type element_type(const Module& module, Value variable) {
  return without_arrays(module, content_type(module, variable));
}

/// A shader's buffers and uniforms, with a binding or without, in the order of their declarations.
Vector<Value> resources_of(const Module& module);

void set_decoration(Module& module, Value object, spv::Decoration decoration, Word value);
void remove_decoration(Module& module, Value object, spv::Decoration decoration);

/// None unless the variable has both a set and a binding.
std::optional<DescriptorSlot> slot_of(const Module& module, Value variable);
void set_slot(Module& module, Value variable, DescriptorSlot slot);

void rename(Module& module, Value object, std::string_view name);
/// Its name in quotes, or else its id.
std::string describe(const Module& module, Value variable);
[[noreturn]] void refuse(const Module& module, Value variable, std::string_view why);
[[noreturn]] void refuse_use(const Module& module, Value variable, Value user);

InterfacePlace place_of(const Module& module, Value variable);
/// Completes an entry that lies in `to`. Its path so far has crossed dimensions of these `lengths`, and `type` is left.
void locate(const Module& module, InterfaceEntry& entry, Value to, Vector<uint32_t> lengths, Type type);
/// The entry for a variable that has become `to` and kept its shape.
InterfaceEntry whole_move(const Module& module, std::string_view conversion, InterfacePlace from, Value to);

/// Reads "A:B".
std::optional<std::pair<uint32_t, uint32_t>> parse_pair(std::string_view text);

}  // namespace hone::descriptors
