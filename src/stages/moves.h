// Entries of the interface map for varyings that change their slots.
#pragma once

#include "ir/types.h"
#include "passes/interface/reporting.h"
#include "stages/side.h"

namespace hone::stages {

inline InterfaceEntry moved(const char* conversion, const Side& side, const Varying& varying, uint32_t from_slot,
                            uint32_t to_slot) {
  const StageVariable& variable = *varying.variable;
  const auto place = [&](uint32_t slot) {
    return InterfacePlace{.name = hone::name_of(side.module(), variable.value),
                          .location = slot / slots_per_location,
                          .component = slot % slots_per_location};
  };
  InterfaceEntry entry = start_entry(conversion, variable);
  entry.from = place(from_slot);
  entry.to = place(to_slot);
  if (variable.is_arrayed) {
    entry.strides = {1};
    entry.count = member_count(side.module(), variable.type);
  }
  return entry;
}

}  // namespace hone::stages
