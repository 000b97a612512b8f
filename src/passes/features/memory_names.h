// How an error names the memory behind a pointer.
#pragma once

#include <string>

#include "grammar/operand_walk.h"
#include "ir/effects.h"
#include "ir/names.h"

namespace hone {

inline std::string describe_memory(const Module& module, Value pointer) {
  const Value root = root_pointer(module, pointer);
  const std::string name = name_of(module, root);
  return name.empty() ? "%" + std::to_string(module.source_id(root)) : "'" + name + "'";
}

}  // namespace hone
