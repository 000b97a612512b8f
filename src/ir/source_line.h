// Where an instruction stands in the shader's source, for messages.
#pragma once

#include <optional>
#include <string>

#include "grammar/operand_walk.h"
#include "ir/constants.h"

namespace hone {

struct SourceLine {
  std::string file;
  uint64_t line = 0;

  std::string text() const { return file + ':' + std::to_string(line); }
};

/// By its OpLine, or else by its DebugLine.
inline std::optional<SourceLine> source_line(const Module& module, Value value) {
  if (module.location(value) == 0) return std::nullopt;
  const Location& location = module.locations[module.location(value)];
  Value file = location.file;
  uint64_t line = location.line;
  if (const Value source = location.debug_line[0]; !file && source && module[source].ids().size() > 1) {
    file = module[source].id(1);
    line = integer_value(module, location.debug_line[1]).value_or(0);
  }
  if (module.op(file) != Op::String) return std::nullopt;
  return SourceLine{decode_string(module[file].literals()), line};
}

}  // namespace hone
