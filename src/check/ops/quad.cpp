#include "check/ops/quad.h"

#include <algorithm>
#include <cmath>

#include "check/ops/ops.h"

namespace hone::check {
namespace {

constexpr unsigned both_axes = 2;

template <unsigned Axis, bool IsCoarse>
void differentiate(Machine& machine, const Instruction& in) {
  const FloatUnit unit = machine.float_unit(in.result.scalar(), in);
  for (const Lane lane : machine.active) {
    const bool is_whole = quad_is_whole(machine, lane);
    for (uint32_t component = 0; component < in.result.cells; ++component) {
      const auto along = [&](unsigned axis) {
        return derivative(machine, unit, in[0], component, lane, axis, IsCoarse);
      };
      const auto size = [](Real x) { return x.with(std::abs(x.value)); };
      machine.at(in.result, component, lane) =
          is_whole ? unit.write(Axis == both_axes ? size(along(0)) + size(along(1)) : along(Axis)) : undefined_cell;
    }
  }
}

}  // namespace

bool quad_is_whole(const Machine& machine, Lane lane) {
  const auto corner = static_cast<Lane>(lane - lane % quad_size);
  if (machine.active.size() == machine.lane_count) return corner + quad_size <= machine.lane_count;
  const auto first = std::ranges::lower_bound(machine.active, corner);
  return machine.active.end() - first >= std::ptrdiff_t{quad_size} && first[quad_size - 1] == corner + quad_size - 1;
}

Real derivative(Machine& machine, const FloatUnit& unit, const Operand& operand, size_t component, Lane lane,
                unsigned axis, bool is_coarse) {
  const Cell* row = machine.row(operand, component);
  const unsigned step = 1U << axis;
  const unsigned from = is_coarse ? lane - lane % quad_size : lane & ~step;
  return unit.read(row[from + step]) - unit.read(row[from]);
}

Action derivative_action(Op op) {
  switch (op) {
    case Op::DPdx:
    case Op::DPdxFine: return differentiate<0, false>;
    case Op::DPdy:
    case Op::DPdyFine: return differentiate<1, false>;
    case Op::Fwidth:
    case Op::FwidthFine: return differentiate<both_axes, false>;
    case Op::DPdxCoarse: return differentiate<0, true>;
    case Op::DPdyCoarse: return differentiate<1, true>;
    case Op::FwidthCoarse: return differentiate<both_axes, true>;
    default: return nullptr;
  }
}

}  // namespace hone::check
