#include "check/ops/digest.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace hone::check {

void Digest::add(uint64_t role, double value, State state) {
  has_floats_ = true;
  state_ |= state;
  if (std::isfinite(value) && std::abs(value) < 1e100) {
    phase_ += value * (1 + 4 * fraction(hash(role, 0)));
  } else {
    state_ |= state_if(machine_.is_original, State::Unsettled);
    key_ = hash(key_, role);
  }
}

void Digest::add(uint64_t role, Scalar scalar, Cell cell) {
  if (is_float(scalar)) return add(role, decode_float(cell.bits, scalar), cell.state);
  state_ |= seen_from_outside(cell, scalar).state;
  if (cell.bits != 0) key_ = hash(key_, role, sign_extend(cell.bits, bit_width(scalar)));
}

void Digest::add(uint64_t role, const Operand& operand, uint32_t count) {
  const std::span<const Leaf> leaves = operand.type->leaves();
  for (uint32_t i = 0; i < std::min<size_t>(leaves.size(), count); ++i) {
    add(hash(role, i), leaves[i].scalar, machine_.at(operand, i, lane_));
  }
}

Cell Digest::draw(uint64_t index, Scalar scalar) const {
  const uint64_t key = hash(key_, index);
  if (!has_floats_ || (!is_float(scalar) && !is_integer(scalar) && scalar != Scalar::Bool)) {
    return {machine_.inputs().value(key, scalar, Purpose::Data), state_};
  }
  // It rests at 0 and at 1 for a while, as shaders test for those.
  const double wave = std::sin(phase_ + 2 * std::numbers::pi * fraction(machine_.inputs().choice(key)));
  const double level = std::clamp(0.5 + 0.51 * wave, 0.0, 1.0);
  if (!is_float(scalar)) return {static_cast<uint64_t>(level * (scalar == Scalar::Bool ? 1.99 : 3.99)), state_};
  const FloatUnit unit = machine_.float_unit(scalar, in_);
  const bool rests = level == 0 || level == 1;
  return unit.write(rests ? Real{level, state_, &unit} : unit.approximate(level, state_));
}

void Digest::draw_result() const {
  size_t component = 0;
  for (const Leaf& leaf : in_.result.type->leaves()) {
    machine_.at(in_.result, component, lane_) = draw(component, leaf.scalar);
    ++component;
  }
}

void Digest::save(Address address) const {
  machine_.store(lane_, address, Scalar::Handle, {key_, state_});
  machine_.store(lane_, address + byte_size(Scalar::Handle), Scalar::Handle, {std::bit_cast<uint64_t>(phase_), state_});
}

void Digest::resume(Address address) {
  add(0, Scalar::Handle, machine_.load(lane_, address, Scalar::Handle));
  const Cell phase = machine_.load(lane_, address + byte_size(Scalar::Handle), Scalar::Handle);
  const auto value = std::bit_cast<double>(phase.bits);
  phase_ += std::isfinite(value) && std::abs(value) < 1e200 ? value : 0;
  has_floats_ = true;
}

}  // namespace hone::check
