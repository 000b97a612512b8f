// Float arithmetic, comparisons and the other operations that are exact or correctly rounded.
#include <algorithm>
#include <cmath>

#include "check/ops/componentwise.h"
#include "check/ops/float_parts.h"
#include "check/ops/ops.h"

namespace hone::check {
namespace {

template <bool IfUnordered, auto Holds>
void compare(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in[0].scalar(), in);
  map_cells<2>(alu, in, [&](Lane, Cell first, Cell second) {
    const Real a = unit.read_for_ordering(first);
    const Real b = unit.read_for_ordering(second);
    const bool holds = std::isunordered(a.value, b.value) ? IfUnordered : Holds(a.value, b.value);
    // Fast math may take `x < infinity` for granted.
    const State at_infinity = std::isinf(a.value) && a.value == b.value ? unit.special_state(a.value) : State::Defined;
    return Cell{holds ? 1U : 0U, a.state | b.state | at_infinity};
  });
}

// These are written to catch NaN and infinity, so they see them even under fast math.
template <auto Holds>
void classify(Alu& alu, const Instruction& in) {
  const Scalar format = in[0].scalar();
  map_cells<1>(alu, in,
               [=](Lane, Cell x) { return Cell{Holds(decode_float(x.bits, format), format) ? 1U : 0U, x.state}; });
}

Real floor_of(Real x) { return x.with(std::floor(x.value)); }

// Vulkan defines the precision of both remainders by the formula x - y * round(x / y), so that is what is computed
// wherever the module is not strict. The exact remainder lies within its noise.
template <bool TakesDivisorSign>
Real remainder_of(Real x, Real y) {
  double exact = std::fmod(x.value, y.value);
  if (TakesDivisorSign && exact != 0 && (exact < 0) != (y.value < 0)) exact += y.value;
  if (!x.unit->may_rearrange() || !std::isfinite(y.value)) {
    return undefined_if(y.value == 0, x.unit->rounded(exact, x.state | y.state));
  }
  const Real quotient = x / y;
  return undefined_if(
      y.value == 0, x - y * quotient.with(TakesDivisorSign ? std::floor(quotient.value) : std::trunc(quotient.value)));
}

Real clamp(Real x, Real low, Real high) { return undefined_if(low.value > high.value, minimum(maximum(x, low), high)); }

/// For GLSL's FMin, FMax and FClamp, which may give either operand if one is a NaN.
template <class... Reals>
Real unless_nan(Real result, Reals... operands) {
  return undefined_if((std::isnan(operands.value) || ...), result);
}

Real sign_of(Real x) { return x.value == 0 ? x : x.with(std::isnan(x.value) ? 0 : std::copysign(1, x.value)); }

Real step(Real edge, Real x) { return depending_on(x.with(x.value < edge.value ? 0 : 1), edge); }

// Edges in the wrong order are undefined too, but are common in shaders, and every implementation uses the formula.
Real smooth_step(Real low, Real high, Real x) {
  const Real t = clamp((x - low) / (high - low), x.with(0), x.with(1));
  return undefined_if(low.value == high.value, t * t * (3.0 - 2.0 * t));
}

// The other usual form, x + (y - x) * a, rounds at the size of both ends even where `a` gives one of them no weight.
Real mix(Real x, Real y, Real a) {
  const Real mixed = x * (1.0 - a) + y * a;
  const double scale = std::max(std::abs(x.value), std::abs(y.value)) * std::max(1.0, std::abs(a.value));
  return x.unit->approximate(mixed.value, mixed.state, scale);
}

Real fused(Real a, Real b, Real c) { return a.unit->fused_multiply_add(a, b, c); }

// A tie may go either way.
Real round_to_nearest(Real x) {
  const bool is_tie = std::abs(x.value - std::trunc(x.value)) == 0.5;
  return {std::round(x.value), x.state | state_if(is_tie, State::Unsettled), x.unit};
}

void scale_by_power_of_two(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in.result.scalar(), in);
  const unsigned exponent_width = in[1].width();
  const int64_t largest = std::ilogb(largest_finite(is_float(unit.format()) ? unit.format() : Scalar::F64)) + 1;
  map_cells<2>(alu, in, [&](Lane, Cell value, Cell power) {
    const Real x = unit.read(value);
    const int64_t exponent = sign_extend(power.bits, exponent_width);
    const Real scaled = unit.rounded(std::ldexp(x.value, static_cast<int>(std::clamp<int64_t>(exponent, -9999, 9999))),
                                     x.state | power.state);
    return unit.write(undefined_if(in.op == Op::GlslLdexp && (exponent > largest || std::isinf(scaled.value)), scaled));
  });
}

void split_into_struct(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in[0].scalar(), in);
  const uint32_t count = in[0].cells;
  const std::span<const Leaf> leaves = in.result.type->leaves();
  const Scalar second = leaves.empty() ? Scalar::None : leaves.back().scalar;
  for (uint32_t component = 0; component < count; ++component) {
    for (const Lane lane : alu.active) {
      const FloatParts parts = split_float(in.op, unit, alu.at(in[0], component, lane), {}, second);
      alu.at(in.result, component, lane) = parts.first;
      alu.at(in.result, count + component, lane) = parts.second;
    }
  }
}

Calculation float_arithmetic(Op op) {
  switch (op) {
    case Op::FAdd: return map_reals<2, [](Real a, Real b) { return a + b; }>;
    case Op::FSub: return map_reals<2, [](Real a, Real b) { return a - b; }>;
    case Op::FMul:
    case Op::VectorTimesScalar: return map_reals<2, [](Real a, Real b) { return a * b; }>;
    case Op::FDiv: return map_reals<2, [](Real a, Real b) { return a / b; }>;
    case Op::FNegate: return map_choice<1, [](Real a) { return -a; }>;
    case Op::FRem: return map_reals<2, remainder_of<false>>;
    case Op::FMod: return map_reals<2, remainder_of<true>>;
    case Op::FmaKHR:
    case Op::ClFma: return map_reals<3, fused>;
    case Op::GlslFma:
    case Op::ClMad: return map_formula<3, fused>;
    case Op::MatrixTimesScalar:
      return [](Alu& alu, const Instruction& in) {
        (is_float(in.result.scalar()) ? float_arithmetic(Op::FMul) : integer_calculation(Op::IMul))(alu, in);
      };
    case Op::GlslLdexp:
    case Op::ClLdexp: return scale_by_power_of_two;
    case Op::GlslModfStruct:
    case Op::GlslFrexpStruct: return split_into_struct;
    case Op::GlslFMix:
    case Op::ClMix: return map_formula<3, mix>;
    case Op::GlslSmoothStep:
    case Op::ClSmoothstep: return map_formula<3, smooth_step>;
    default: return nullptr;
  }
}

Calculation rounding_and_choice(Op op) {
  switch (op) {
    case Op::GlslFloor:
    case Op::ClFloor: return map_reals<1, floor_of>;
    case Op::GlslCeil:
    case Op::ClCeil: return map_reals<1, [](Real x) { return x.with(std::ceil(x.value)); }>;
    case Op::GlslTrunc:
    case Op::ClTrunc: return map_reals<1, [](Real x) { return x.with(std::trunc(x.value)); }>;
    case Op::GlslRoundEven:
    case Op::ClRint: return map_reals<1, [](Real x) { return x.with(std::nearbyint(x.value)); }>;
    case Op::GlslRound: return map_reals<1, round_to_nearest>;
    case Op::ClRound: return map_reals<1, [](Real x) { return x.with(std::round(x.value)); }>;
    case Op::GlslFract: return map_reals<1, [](Real x) { return x - floor_of(x); }>;
    case Op::GlslFAbs:
    case Op::ClFabs: return map_choice<1, [](Real x) { return x.with(std::abs(x.value)); }>;
    case Op::GlslFSign: return map_choice<1, [](Real x) { return unless_nan(sign_of(x), x); }>;
    case Op::ClSign: return map_choice<1, sign_of>;
    case Op::GlslStep:
    case Op::ClStep: return map_choice<2, step>;
    case Op::GlslNMin:
    case Op::ClFmin: return map_choice<2, minimum>;
    case Op::GlslNMax:
    case Op::ClFmax: return map_choice<2, maximum>;
    case Op::GlslNClamp:
    case Op::ClFclamp: return map_choice<3, clamp>;
    case Op::GlslFMin:
    case Op::ClFminCommon: return map_choice<2, [](Real a, Real b) { return unless_nan(minimum(a, b), a, b); }>;
    case Op::GlslFMax:
    case Op::ClFmaxCommon: return map_choice<2, [](Real a, Real b) { return unless_nan(maximum(a, b), a, b); }>;
    case Op::GlslFClamp:
      return map_choice<3, [](Real x, Real low, Real high) { return unless_nan(clamp(x, low, high), x, low, high); }>;
    default: return nullptr;
  }
}

Calculation test(Op op) {
  constexpr auto equal = [](double a, double b) { return a == b; };
  constexpr auto unequal = [](double a, double b) { return a != b; };
  constexpr auto less = [](double a, double b) { return a < b; };
  constexpr auto greater = [](double a, double b) { return a > b; };
  constexpr auto at_most = [](double a, double b) { return a <= b; };
  constexpr auto at_least = [](double a, double b) { return a >= b; };
  switch (op) {
    case Op::FOrdEqual: return compare<false, equal>;
    case Op::FUnordEqual: return compare<true, equal>;
    case Op::FOrdNotEqual:
    case Op::LessOrGreater: return compare<false, unequal>;
    case Op::FUnordNotEqual: return compare<true, unequal>;
    case Op::FOrdLessThan: return compare<false, less>;
    case Op::FUnordLessThan: return compare<true, less>;
    case Op::FOrdGreaterThan: return compare<false, greater>;
    case Op::FUnordGreaterThan: return compare<true, greater>;
    case Op::FOrdLessThanEqual: return compare<false, at_most>;
    case Op::FUnordLessThanEqual: return compare<true, at_most>;
    case Op::FOrdGreaterThanEqual: return compare<false, at_least>;
    case Op::FUnordGreaterThanEqual: return compare<true, at_least>;
    case Op::Ordered: return compare<false, [](double, double) { return true; }>;
    case Op::Unordered: return compare<true, [](double, double) { return false; }>;
    case Op::IsNan: return classify<[](double x, Scalar) { return std::isnan(x); }>;
    case Op::IsInf: return classify<[](double x, Scalar) { return std::isinf(x); }>;
    case Op::IsFinite: return classify<[](double x, Scalar) { return std::isfinite(x); }>;
    case Op::IsNormal:
      return classify<[](double x, Scalar format) {
        return std::isfinite(x) && std::abs(x) >= smallest_normal(format);
      }>;
    case Op::SignBitSet: return classify<[](double x, Scalar) { return std::signbit(x); }>;
    default: return nullptr;
  }
}

}  // namespace

Calculation float_calculation(Op op) {
  if (const Calculation found = float_arithmetic(op)) return found;
  if (const Calculation found = rounding_and_choice(op)) return found;
  return test(op);
}

}  // namespace hone::check
