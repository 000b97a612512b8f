// What a run leaves behind.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "check/run/alu.h"
#include "check/run/shared_memory.h"
#include "check/value.h"

namespace hone::check {

/// Where a scalar enters or leaves a module, in terms that do not depend on ids or names.
struct Place {
  enum Kind : uint8_t {
    Discarded,    ///< Whether the invocation was discarded.
    EffectCount,  ///< How many effects it had.
    Effect,       ///< `index` 0 is the kind of effect, and the others are its operands.
    Location,     ///< `number` is the location and `index` the component.
    BuiltIn,      ///< `number` is the built-in.
    Payload,      ///< `number` is the storage class.
    Linked,       ///< `element` is a hash of the variable's name.
    Result,       ///< Of call `element` of an exported function.
    Argument,     ///< What pointer argument `number` points to.
    Memory,       ///< `element` is the address.
  };
  static constexpr Lane no_lane = max_lanes;

  Lane lane = no_lane;
  uint32_t effect = 0;  ///< Counts the lane's effects from 1. 0 is the end of the run.
  Kind kind = Memory;
  uint32_t number = 0;
  uint64_t element = 0;  ///< For Location and BuiltIn, the vertex or primitive.
  uint32_t index = 0;

  friend constexpr std::strong_ordering operator<=>(const Place&, const Place&) = default;
  [[nodiscard]] uint64_t key() const { return hash(kind, number, element, index); }
};

struct Observation {
  Place place;
  Scalar scalar = Scalar::None;
  Cell cell;
  bool is_still_input = false;  ///< The place is an input too, and holds what it did at the start.
};

/// The address of a module's own object means nothing in the other module.
inline Cell seen_from_outside(Cell cell, Scalar scalar) {
  return {cell.bits, cell.state | state_if(scalar == Scalar::Pointer && !is_external(cell.bits), State::Unsettled)};
}

struct Outcome {
  static constexpr size_t max_observations = size_t{1} << 21;

  Outcome(Inputs& inputs, size_t lanes, bool detects_races) : memory(inputs, detects_races), lost(lanes) {}

  /// The value at a place, unless the run put nothing there.
  std::optional<Cell> find(const Place& place, Scalar scalar);
  [[nodiscard]] bool is_full() const { return memory.is_full() || observations.size() > max_observations; }
  [[nodiscard]] bool is_lost(Lane lane) const { return is_void || (lane < lost.size() && lost[lane]); }

  std::vector<Observation> observations;  ///< All but memory, sorted by place.
  SharedMemory memory;

  std::vector<bool> lost;  ///< By lane.
  bool is_void = false;    ///< What was lost may have affected every lane, and memory.
  bool ran_out_of_steps = false;
  std::vector<Loss> losses;

  uint64_t steps = 0;
  std::vector<Id> labels_reached;
};

}  // namespace hone::check
