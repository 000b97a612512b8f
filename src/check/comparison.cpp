#include "check/comparison.h"

#include <algorithm>
#include <cmath>

namespace hone::check {
namespace {

// A float that needs an excuse still counts as agreement if it is this close. Noise has swamped the others.
constexpr double close_share = 1.0 / 16;

/// That nothing was changed, discarded or done is compared, but is no evidence.
bool is_bookkeeping(const Observation& observation) {
  const Place::Kind kind = observation.place.kind;
  return observation.is_still_input ||
         ((kind == Place::Discarded || kind == Place::EffectCount) && observation.cell.bits == 0);
}

bool is_leap(const Mismatch& mismatch) {
  const Scalar scalar = mismatch.expected.scalar;
  if (!is_float(scalar) || !mismatch.actual || !mismatch.actual->defined()) return false;
  const double value = decode_float(mismatch.expected.cell.bits, scalar);
  return std::abs(decode_float(mismatch.actual->bits, scalar) - value) > std::max(std::abs(value), 1.0) / 4;
}

}  // namespace

Comparison::Comparison(Outcome& original, Outcome& optimized, const FloatModes& modes) : modes_(modes) {
  for (const Loss& loss : optimized.losses) {
    if (loss.is_fault) faults_.push_back(loss);
  }
  if (optimized.ran_out_of_steps) faults_.push_back(optimized.losses.back());
  if (optimized.is_void) return;

  auto next = optimized.observations.begin();
  for (const Observation& expected : original.observations) {
    if (original.is_lost(expected.place.lane) || optimized.is_lost(expected.place.lane)) continue;
    while (next != optimized.observations.end() && next->place < expected.place) ++next;
    const bool is_there = next != optimized.observations.end() && next->place == expected.place;
    compare(expected, is_there ? std::optional(next->cell) : std::nullopt);
  }

  const auto compare_memory = [&](const SharedMemory::Written& location) {
    const Cell expected = original.memory.peek(location.address, location.scalar);
    compare({{.element = location.address}, location.scalar, expected},
            optimized.memory.peek(location.address, location.scalar));
  };
  for (const SharedMemory::Written& location : original.memory.written()) compare_memory(location);
  // The original's types say how to compare. A float may well be copied as an integer.
  for (const SharedMemory::Written& location : optimized.memory.written()) {
    if (original.memory.is_stored(location.address, byte_size(location.scalar))) continue;
    const size_t before = agreements_;
    compare_memory(location);
    agreements_ = before;
  }
}

bool Comparison::are_equal(Cell a, Cell b, Scalar scalar) const {
  if (a.bits == b.bits) return true;
  if (!is_float(scalar)) return false;
  const double x = decode_float(a.bits, scalar);
  const double y = decode_float(b.bits, scalar);
  const bool ignores_sign = has_bit(modes_[static_cast<unsigned>(scalar)].fast_math, FPFastMathMode::NSZ);
  return (std::isnan(x) && std::isnan(y)) || (x == y && ignores_sign);
}

void Comparison::compare(const Observation& expected, std::optional<Cell> actual) {
  if (!expected.cell.defined() || (expected.is_still_input && !actual)) return;
  const bool is_comparable = actual && (actual->defined() || actual->state == State::Unsettled);
  if (is_comparable && are_equal(expected.cell, *actual, expected.scalar)) {
    if (!is_bookkeeping(expected)) ++agreements_;
  } else if (!is_comparable || actual->defined()) {
    mismatches_.push_back({expected, actual});
  }
}

bool Comparison::is_excused(const Mismatch& mismatch, Outcome& control, double reach) {
  const Observation& expected = mismatch.expected;
  if (control.is_lost(expected.place.lane)) return true;
  const std::optional<Cell> shaken = control.find(expected.place, expected.scalar);
  if (!shaken || !shaken->defined()) return true;
  if (shaken->bits == expected.cell.bits) return false;
  if (!is_float(expected.scalar)) return true;
  if (!mismatch.actual || !mismatch.actual->defined()) return false;
  if (are_equal(*shaken, *mismatch.actual, expected.scalar)) {
    ++agreements_;
    return true;
  }

  const double value = decode_float(expected.cell.bits, expected.scalar);
  const double error = std::abs(decode_float(mismatch.actual->bits, expected.scalar) - value);
  const double noise = std::abs(decode_float(shaken->bits, expected.scalar) - value);
  if (!(error <= reach * noise)) return false;
  if (error <= close_share * std::abs(value)) ++agreements_;
  return true;
}

void Comparison::excuse_slight_errors(Outcome& control, double reach) {
  std::erase_if(mismatches_, [&](const Mismatch& mismatch) {
    const Observation& expected = mismatch.expected;
    if (!is_float(expected.scalar) || control.is_lost(expected.place.lane)) return false;
    const std::optional<Cell> shaken = control.find(expected.place, expected.scalar);
    if (!shaken || !shaken->defined()) return false;
    const double value = decode_float(expected.cell.bits, expected.scalar);
    const double slight = std::ldexp(std::max(std::abs(value), 16.0), -mantissa_bits(expected.scalar) / 2);
    return std::abs(decode_float(shaken->bits, expected.scalar) - value) <= slight &&
           is_excused(mismatch, control, reach);
  });
}

void Comparison::excuse(Outcome& control, double reach) {
  std::erase_if(faults_, [&](const Loss& loss) { return control.is_lost(loss.lane); });
  // Where rounding alone explains a leap in one output, the invocation sits on a cliff. How far its other outputs fall
  // is then a matter of chance, so any that the control moves at all are excused.
  std::vector<bool> is_on_cliff(Place::no_lane + 1);
  std::erase_if(mismatches_, [&](const Mismatch& mismatch) {
    if (!is_excused(mismatch, control, reach)) return false;
    if (is_leap(mismatch)) is_on_cliff[mismatch.expected.place.lane] = true;
    return true;
  });
  std::erase_if(mismatches_, [&](const Mismatch& mismatch) {
    const Observation& expected = mismatch.expected;
    if (expected.place.lane == Place::no_lane || !is_on_cliff[expected.place.lane]) return false;
    return control.find(expected.place, expected.scalar).value_or(expected.cell).bits != expected.cell.bits;
  });
}

}  // namespace hone::check
