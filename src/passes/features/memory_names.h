// How an error names the memory behind a pointer.
#pragma once

#include <string>

#include "grammar/operand_walk.h"
#include "ir/effects.h"
#include "ir/module.h"

namespace hone {

inline std::string describe_memory(const Module& module, Value pointer) {
  const Value root = root_pointer(module, pointer);
  std::string name;
  module.for_each_annotation(root, [&](Value annotation) {
    if (module.op(annotation) == Op::Name) name = decode_string(module[annotation].literals());
  });
  return name.empty() ? "%" + std::to_string(module.source_id(root)) : "'" + name + "'";
}

}  // namespace hone
