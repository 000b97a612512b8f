// Vertices are numbered, and the numbers wrap around. A patch takes the first ones, and a geometry invocation or a quad
// of fragments three in a row. Which vertex a number means never depends on another lane, since that may be lost in
// only one of the two pipelines.
#include "check/run/feed.h"

#include <cmath>

#include "check/run/float_format.h"

namespace hone::check {
namespace {

constexpr uint64_t triangle_corners = 3;

bool emits_a_vertex(const Observation& observation) {
  const uint64_t kind = observation.cell.bits;
  return observation.place.kind == Place::Effect && observation.place.index == 0 &&
         (kind == static_cast<uint64_t>(Op::EmitVertex) || kind == static_cast<uint64_t>(Op::EmitStreamVertex));
}

}  // namespace

Feed::Feed(const Launch& producer, const Outcome& outcome) {
  if (!producer.is_workgroup) {
    handovers_.assign(producer.lanes, std::vector<uint32_t>(producer.is(ExecutionModel::Geometry) ? 0 : 1));
  }
  for (const Observation& observation : outcome.observations) {
    const Place& place = observation.place;
    if (outcome.is_lost(place.lane)) continue;
    if (emits_a_vertex(observation) && place.lane < handovers_.size()) handovers_[place.lane].push_back(place.effect);
    const bool is_first_stream = place.element <= low_bits(32);
    if (place.kind == Place::Location && is_first_stream) {
      outputs_[{place.lane, place.effect, place.number, place.index}].push_back(observation);
    }
  }
}

Cell Feed::at_vertex(const Port& port, uint64_t vertex) const {
  Lane lane = Place::no_lane;
  uint32_t effect = 0;
  if (!handovers_.empty()) {
    lane = static_cast<Lane>(vertex % handovers_.size());
    const std::vector<uint32_t>& effects = handovers_[lane];
    if (effects.empty()) return undefined_cell;
    effect = effects[vertex % effects.size()];
  }
  const auto found = outputs_.find({lane, effect, port.place.number, port.place.index});
  if (found == outputs_.end()) return undefined_cell;
  const Observation& output = found->second[vertex % found->second.size()];
  return output.scalar == port.scalar ? output.cell : undefined_cell;
}

Feed::Input Feed::interpolate(const Inputs& inputs, const Port& port, Lane lane) const {
  const unsigned quad = lane / quad_size;
  const Cell first = at_vertex(port, triangle_corners * quad);
  const double base = decode_float(first.bits, port.scalar);
  double value = base;
  State state = first.state;
  bool is_even = true;
  for (uint64_t corner = 1; corner < triangle_corners; ++corner) {
    const Cell other = at_vertex(port, triangle_corners * quad + corner);
    // Each way of sampling has weights of its own, so that varyings that differ in it cannot stand for each other.
    double weight = fraction(inputs.choice(port.sampling, quad, corner)) / 2;
    for (unsigned axis = 0; axis < 2; ++axis) {
      if ((lane >> axis & 1) != 0) weight += (fraction(inputs.choice(port.sampling, quad, corner, axis)) - 0.5) / 32;
    }
    value += weight * (decode_float(other.bits, port.scalar) - base);
    state |= other.state;
    is_even &= other.bits == first.bits;
  }
  if (is_even) return {{first.bits, state}, true};
  const uint64_t bits = encode_float(value, port.scalar);
  return {{bits, state | state_if(!std::isfinite(decode_float(bits, port.scalar)), State::Unsettled)}};
}

Feed::Input Feed::input(const Launch& consumer, const Inputs& inputs, const Port& port, Lane lane) const {
  const uint64_t corner = port.place.element & low_bits(32);
  if (consumer.is(ExecutionModel::Geometry)) return {at_vertex(port, triangle_corners * lane + corner)};
  if (!consumer.is(ExecutionModel::Fragment)) return {at_vertex(port, corner)};
  if (port.is_interpolated) return interpolate(inputs, port, lane);
  return {at_vertex(port, triangle_corners * (lane / quad_size) + corner), true};
}

}  // namespace hone::check
