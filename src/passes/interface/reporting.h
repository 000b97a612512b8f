// Entries of the interface map for inputs and outputs.
#pragma once

#include "hone/hone.h"
#include "ir/names.h"
#include "passes/interface/locations.h"

namespace hone {

inline InterfacePlace place_of_stage_variable(const Module& module, Value variable) {
  return {.name = name_of(module, variable),
          .location = decoration_number(module, variable, spv::Decoration::Location),
          .component = decoration_number(module, variable, spv::Decoration::Component),
          .built_in = decoration_number(module, variable, spv::Decoration::BuiltIn)};
}

/// Its path leads through the array of vertices, if there is one.
inline InterfaceEntry start_entry(const char* conversion, const StageVariable& variable) {
  InterfaceEntry entry{.conversion = conversion,
                       .kind = variable.is_output ? InterfaceEntry::Kind::Output : InterfaceEntry::Kind::Input};
  if (variable.is_arrayed) entry.path.push_back(InterfaceEntry::every_element);
  return entry;
}

}  // namespace hone
