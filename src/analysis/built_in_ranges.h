// The numbers that built-in inputs can be.
#pragma once

#include <optional>

#include "ir/module.h"

namespace hone {

class BuiltInRanges {
 public:
  struct Interval {
    uint64_t min;
    uint64_t max;
  };
  static constexpr uint64_t every_component = UINT64_MAX;

  explicit BuiltInRanges(Module& module) : module_(module) {}

  /// What an integer load through `pointer` gives, in one component of a vector or in all, if it reads a built-in.
  std::optional<Interval> of_load(Value pointer, uint64_t component = every_component);

 private:
  /// The most invocations that any entry point has along each axis, and then in all. `UINT64_MAX` is no bound.
  using WorkgroupSize = std::array<uint64_t, 4>;

  std::optional<Interval> below_workgroup_size(uint64_t axis);
  WorkgroupSize find_workgroup_size() const;

  Module& module_;
};

}  // namespace hone
