// What one stage of a pipeline hands to the next. It stands in for primitive assembly and the rasterizer.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "check/load/launch.h"
#include "check/run/inputs.h"
#include "check/run/outcome.h"

namespace hone::check {

class Feed {
 public:
  struct Input {
    Cell cell;
    bool is_even = false;  ///< The same all over the triangle, wherever it is sampled.
  };

  /// `outcome` is that of a run of `producer`.
  Feed(const Launch& producer, const Outcome& outcome);

  /// For a port with a location. What the earlier stage did not write is undefined.
  [[nodiscard]] Input input(const Launch& consumer, const Inputs& inputs, const Port& port, Lane lane) const;

 private:
  /// The producer's lane, the effect that emitted the vertex, the location and the component.
  using Key = std::tuple<Lane, uint32_t, uint32_t, uint32_t>;

  [[nodiscard]] Cell at_vertex(const Port& port, uint64_t vertex) const;
  [[nodiscard]] Input interpolate(const Inputs& inputs, const Port& port, Lane lane) const;

  std::map<Key, std::vector<Observation>> outputs_;  // with an element for each vertex, if the lanes share them
  /// By lane, the effects at which it handed over a vertex. Empty if the lanes share their outputs.
  std::vector<std::vector<uint32_t>> handovers_;
};

}  // namespace hone::check
