// Looking up the decorations that are not flags.
#pragma once

#include <optional>

#include "ir/module.h"

namespace hone {

/// The record of a decoration on the object itself, whose literals are the decoration and its parameters. Or null.
const Inst* find_decoration(const Module& module, Value object, spv::Decoration decoration);

inline bool has_decoration(const Module& module, Value object, spv::Decoration decoration) {
  return module[object].has(Flag::Decorated) && find_decoration(module, object, decoration);
}

bool any_member_has(const Module& module, Type type, spv::Decoration decoration);
bool all_members_have(const Module& module, Type type, spv::Decoration decoration);
std::optional<spv::BuiltIn> built_in(const Module& module, Value object);

/// Whether a built-in tells where the invocation runs. That can be elsewhere after it has traced a ray.
bool tells_placement(spv::BuiltIn which);

/// Whether code outside the module can name the object.
bool is_exported(const Module& module, Value object);

/// Whether two objects carry the same decorations in the same order, flags and names aside.
bool same_decorations(const Module& module, Value a, Value b);

void decorate(Module& module, Value object, spv::Decoration decoration);

}  // namespace hone
