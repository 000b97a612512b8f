// Lifts an operation on scalars to every component and every active lane.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "check/run/alu.h"

namespace hone::check {

/// Calls `compute(lane, cells...)` with a cell from each of the first `Arity` operands, and stores the Cell it returns.
template <size_t Arity, class Compute>
void map_cells(Alu& alu, const Instruction& in, Compute compute) {
  [&]<size_t... I>(std::index_sequence<I...>) {
    for (uint32_t component = 0; component < in.result.cells; ++component) {
      Cell* result = alu.row(in.result, component);
      const std::array<const Cell*, Arity> rows = {alu.row(in[I], component)...};
      for (const Lane lane : alu.active) result[lane] = compute(lane, rows[I][lane]...);
    }
  }(std::make_index_sequence<Arity>());
}

/// An integer operand, which can be read either way.
struct Int {
  uint64_t u;
  unsigned width;

  [[nodiscard]] int64_t s() const { return sign_extend(u, width); }
};

/// For operations that are defined on all integers or Booleans. `Compute` takes Ints, and its result is truncated.
template <size_t Arity, auto Compute>
void map_integers(Alu& alu, const Instruction& in) {
  const uint64_t mask = low_bits(in.result.width());
  const unsigned width = in[0].width();
  map_cells<Arity>(alu, in, [=](Lane, auto... cells) {
    return Cell{static_cast<uint64_t>(Compute(Int{cells.bits, width}...)) & mask, (cells.state | ...)};
  });
}

/// `Compute` takes and returns Reals.
template <size_t Arity, auto Compute>
void map_reals(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in.result.scalar(), in);
  map_cells<Arity>(alu, in, [&](Lane, auto... cells) { return unit.write(Compute(unit.read(cells)...)); });
}

/// The same, for a formula that may be evaluated in other ways even where the module is strict.
template <size_t Arity, auto Compute>
void map_formula(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in.result.scalar(), in).loosened();
  map_cells<Arity>(alu, in, [&](Lane, auto... cells) { return unit.write(Compute(unit.read(cells)...)); });
}

/// The same, for an operation that only chooses among its operands.
template <size_t Arity, auto Compute>
void map_choice(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in.result.scalar(), in);
  map_cells<Arity>(alu, in, [&](Lane, auto... cells) { return unit.write(Compute(unit.read_for_ordering(cells)...)); });
}

/// The upper half of a product.
uint64_t multiply_high(Int a, Int b, bool is_signed);

/// These clamp to the range of the operands' width.
uint64_t saturating_add(Int a, Int b, bool is_signed);
uint64_t saturating_subtract(Int a, Int b, bool is_signed);

}  // namespace hone::check
