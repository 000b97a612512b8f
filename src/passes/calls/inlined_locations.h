// The source locations of code that has been inlined at one call.
#pragma once

#include "ir/value_map.h"

namespace hone {

/// Lines stay the callee's. Each scope gains a DebugInlinedAt that leads to the call.
class InlinedLocations {
 public:
  explicit InlinedLocations(Module& module);

  void start(Value call);
  LocationId translate(LocationId original) {
    return is_active_ && original != 0 ? translate_scope(original) : original;
  }

 private:
  struct Translation {
    uint32_t call_number;
    LocationId location;
  };

  LocationId translate_scope(LocationId original);
  Value call_site();
  Value extend_chain(Value inlined_at);
  size_t outer_position() const { return has_literal_lines_ ? 2 : 3; }

  Module& module_;
  bool has_literal_lines_;  // the OpenCL sets write numbers as literals, and the NonSemantic set as constants
  bool is_active_ = false;
  uint32_t call_number_ = 0;
  // Copying chains of calls grows faster than the code does. Once this runs out, the calls in between are left out.
  uint32_t spare_links_ = 250'000;
  Location call_{};
  Value call_site_{};
  Vector<Translation> translations_;
  std::optional<ValueMap<Value>> extended_;  // only with scopes
};

}  // namespace hone
