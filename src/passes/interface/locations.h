// Where the parts of an input or output lie: in which locations, or in which built-in.
#pragma once

#include <optional>

#include "passes/interface/stage_interface.h"

namespace hone {

/// Far more than any device has. What would lie beyond has no known place.
inline constexpr uint32_t max_locations = 4096;

/// The place of a part. It is unknown if there is neither a built-in nor a range.
struct Placement {
  std::optional<uint32_t> location{};
  uint32_t count = 0;  // of locations; zero if unknown, as for an array sized by a specialization constant
  std::optional<spv::BuiltIn> built_in{};

  bool has_range() const { return location && count != 0; }
};

class LocationLayout {
 public:
  explicit LocationLayout(Module& module);

  /// That of one vertex, if the variable is arrayed.
  Placement of_variable(const StageVariable& variable) const;
  /// Of an element of an array, a matrix or a vector that lies at `whole`.
  Placement of_element(const Placement& whole, Type type, uint64_t position) const;
  Vector<Placement> of_members(const Placement& whole, Type structure) const;

  /// All that an access may touch. A run-time index stands for each of its values.
  Vector<Placement> touched(const StageVariable& variable, std::span<const Value> inner_path) const;

  /// In a transform feedback buffer: where a `type` that follows `offset` bytes starts, and how many it takes.
  uint32_t captured_start(uint32_t offset, Type type) const;
  uint32_t captured_size(Type type) const { return footprint(type).bytes; }

 private:
  struct Footprint {
    uint32_t locations = 0;
    uint32_t bytes = 0;
    uint32_t alignment = 1;
  };

  const Footprint& footprint(Type type) const { return footprints_[numbers_[type]]; }
  Footprint measure(Type type) const;
  Placement at(std::optional<uint64_t> location, Type type) const;

  Module& module_;
  Vector<Footprint> footprints_;  // the first is for what has none
  ValueMap<uint32_t> numbers_;
};

/// The parameter of a decoration that takes one number.
std::optional<uint32_t> decoration_number(const Module& module, Value object, spv::Decoration decoration);
void set_decoration_number(Module& module, Value object, spv::Decoration decoration, Word number);

/// Whether members of the struct say themselves where they lie.
bool places_its_members(const Module& module, Type type);

}  // namespace hone
