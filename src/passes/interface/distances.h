// The clip and cull distances that entry points use, and which of them go into one array.
#pragma once

#include "passes/interface/locations.h"

namespace hone {

/// An array of clip or of cull distances: a variable, or a member of one.
struct DistanceArray {
  const StageVariable* variable;
  std::optional<uint32_t> member;
  bool is_cull;
  Type type;                       // for one vertex
  bool is_copyable = true;         // it is only loaded, stored and copied, by one invocation
  std::optional<uint32_t> pair{};  // none if no entry point uses it
};

/// The clip and the cull distances of one side of a stage. Either can be null.
struct DistancePair {
  std::array<const DistanceArray*, 2> arrays{};

  const DistanceArray& any() const { return arrays[0] ? *arrays[0] : *arrays[1]; }
  bool is_copyable() const {
    return std::ranges::all_of(arrays, [](const DistanceArray* array) { return !array || array->is_copyable; });
  }
};

struct DistanceUse {
  Value entry_point;
  const DistanceArray* array;
};

class Distances {
 public:
  /// With `initializer_is_use`, an array that only its initializer writes counts as used.
  Distances(Module& module, const StageInterface& surveyed, bool initializer_is_use);

  std::span<const DistanceArray> arrays() const { return arrays_; }
  std::span<const DistancePair> pairs() const { return pairs_; }
  std::span<const DistanceUse> uses() const { return uses_; }

  const LocationLayout& layout() const { return layout_; }

  /// The instructions before which an input has to be there, or an output has to be complete.
  Vector<Value> hand_over_points(const DistanceArray& array) const;

  [[noreturn]] void refuse(const DistanceArray& array, const std::string& reason) const {
    refuse_stage_variable(module_, "lower", *array.variable, reason);
  }

 private:
  void find_arrays(const StageVariable& variable);
  bool covers(const DistanceArray& array, const StageAccess& access) const;
  void find_uses(Value entry_point);
  void join(std::span<DistanceArray* const> used);
  void check_shape(const DistanceArray& array) const;

  Module& module_;
  const StageInterface& surveyed_;
  LocationLayout layout_;
  bool initializer_is_use_;
  Vector<DistanceArray> arrays_;
  Vector<DistancePair> pairs_;
  Vector<DistanceUse> uses_;
};

/// Far more than any device has.
inline constexpr uint32_t max_distances = 256;

}  // namespace hone
