// Float operations that work component by component.
#include <cmath>

#include "ir/constants.h"
#include "passes/constants/elementary.h"
#include "passes/constants/operation.h"

namespace hone {
namespace {

using FoldedFloat = std::optional<Float>;

/// These exist to catch special values, so they see them whatever the modes are.
std::optional<bool> classify_float(Op op, const FloatFormat& format, uint64_t bits) {
  const double x = format.decode(bits);
  switch (op) {
    case Op::IsNan: return std::isnan(x);
    case Op::IsInf: return std::isinf(x);
    case Op::IsFinite: return std::isfinite(x);
    case Op::IsNormal: return std::isfinite(x) && x != 0 && !format.is_denormal(bits);
    case Op::SignBitSet: return format.is_negative(bits);
    default: return std::nullopt;
  }
}

std::optional<bool> compare_floats(Op op, double a, double b) {
  const bool unordered = std::isunordered(a, b);
  switch (op) {
    case Op::FOrdEqual: return a == b;
    case Op::FUnordEqual: return unordered || a == b;
    case Op::LessOrGreater:
    case Op::FOrdNotEqual: return !unordered && a != b;
    case Op::FUnordNotEqual: return a != b;
    case Op::FOrdLessThan: return a < b;
    case Op::FUnordLessThan: return unordered || a < b;
    case Op::FOrdLessThanEqual: return a <= b;
    case Op::FUnordLessThanEqual: return unordered || a <= b;
    case Op::FOrdGreaterThan: return a > b;
    case Op::FUnordGreaterThan: return unordered || a > b;
    case Op::FOrdGreaterThanEqual: return a >= b;
    case Op::FUnordGreaterThanEqual: return unordered || a >= b;
    case Op::Ordered: return !unordered;
    case Op::Unordered: return unordered;
    default: return std::nullopt;
  }
}

/// Prefers a number to a NaN. Which of the two zeros is the lesser is up to the device.
Float lesser_float(Float a, Float b) {
  if (a.value == b.value && std::signbit(a.value) != std::signbit(b.value)) {
    a.unit->require(a.unit->allows(Freedom::IgnoreZeroSign));
  }
  return b.value < a.value || std::isnan(a.value) ? b : a;
}

Float greater_float(Float a, Float b) { return -lesser_float(-a, -b); }

Float clamp_float(Float x, Float low, Float high) {
  x.unit->require(!(low.value > high.value));
  return lesser_float(greater_float(x, low), high);
}

/// The functions that need no rounding. But for the first three, a NaN makes them undefined or keeps its payload.
FoldedFloat exact_function(Op op, Float a, Float b, Float c) {
  if (op == Op::GlslNMin) return lesser_float(a, b);
  if (op == Op::GlslNMax) return greater_float(a, b);
  if (op == Op::GlslNClamp) return clamp_float(a, b, c);
  if (std::isnan(a.value) || std::isnan(b.value) || std::isnan(c.value)) return std::nullopt;

  FloatUnit& unit = *a.unit;
  switch (op) {
    case Op::FNegate: return -a;
    case Op::GlslFAbs: return unit.exact(std::fabs(a.value));
    case Op::GlslFloor: return unit.exact(std::floor(a.value));
    case Op::GlslCeil: return unit.exact(std::ceil(a.value));
    case Op::GlslTrunc: return unit.exact(std::trunc(a.value));
    case Op::GlslRoundEven: return unit.exact(round_to_integer(a.value, spv::FPRoundingMode::RTE));
    case Op::GlslRound: {
      const std::optional<double> whole = round_either_way(a.value);
      return whole ? FoldedFloat(unit.exact(*whole)) : std::nullopt;
    }
    case Op::GlslFSign:
      if (a.value != 0) return unit.exact(std::copysign(1, a.value));
      unit.require(!std::signbit(a.value) || unit.allows(Freedom::IgnoreZeroSign));
      return a;
    case Op::GlslStep: return unit.exact(b.value < a.value ? 0 : 1);
    case Op::GlslFMin: return lesser_float(a, b);
    case Op::GlslFMax: return greater_float(a, b);
    case Op::GlslFClamp: return clamp_float(a, b, c);
    default: return std::nullopt;
  }
}

// Vulkan defines both remainders by a formula, whose rounded quotient can put it a whole divisor off the true one.
Float float_remainder(Float x, Float y, bool follows_divisor) {
  FloatUnit& unit = *x.unit;
  const double quotient = (x / y).value;
  const Float result = x - y * unit.exact(follows_divisor ? std::floor(quotient) : std::trunc(quotient));
  unit.require(y.value != 0 && std::isfinite(result.value));
  if (!unit.holds()) return result;

  const bool signs_differ = std::signbit(x.value) != std::signbit(y.value);
  const double remainder = std::fmod(x.value, y.value);
  const double truth = follows_divisor && signs_differ && remainder != 0 ? remainder + y.value : remainder;
  unit.require(result.value == truth || unit.allows(Freedom::Approximate));
  if (result.value == 0 && (std::signbit(x.value) || signs_differ)) unit.require(unit.allows(Freedom::IgnoreZeroSign));
  return result;
}

FoldedFloat rounded_function(Op op, Float a, Float b, Float c) {
  switch (op) {
    case Op::FAdd: return a + b;
    case Op::FSub: return a - b;
    case Op::FMul:
    case Op::VectorTimesScalar:
    case Op::MatrixTimesScalar: return a * b;
    case Op::FDiv: return a / b;
    case Op::FRem:
    case Op::FMod: return float_remainder(a, b, op == Op::FMod);
    case Op::FmaKHR: return a.unit->fused_multiply_add(a.value, b.value, c.value);
    case Op::GlslSqrt: return square_root(a);
    case Op::GlslFract: return a - a.unit->exact(std::floor(a.value));
    default: return std::nullopt;
  }
}

/// The functions that a device may compute in more than one way.
FoldedFloat formula_function(Op op, Float a, Float b, Float c) {
  FloatUnit& unit = *a.unit;
  const auto exact_unless = [&](Freedoms freedoms, Float result) {
    unit.require_exact_unless(freedoms);
    return result;
  };
  switch (op) {
    case Op::GlslFma:
      // With an exact product, it makes no difference whether the device fuses.
      if (!unit.allows(Freedom::Contract)) return exact_unless({Freedom::Contract}, a * b) + c;
      return unit.fused_multiply_add(a.value, b.value, c.value);
    case Op::GlslFMix: return exact_unless({Freedom::Contract, Freedom::Reassociate}, a * (1 - c) + b * c);
    case Op::GlslSmoothStep: {
      unit.require(a.value < b.value);
      const Float t = unit.exact(std::fmin(std::fmax(((c - a) / (b - a)).value, 0), 1) + 0.0);
      return exact_unless({Freedom::Approximate}, t * t * (3 - 2 * t));
    }
    case Op::GlslInverseSqrt: {
      unit.require(a.value > 0 && std::isfinite(a.value));
      if (unit.holds() && unit.allows(Freedom::Approximate)) return unit.approximate(1 / std::sqrt(a.value));
      return exact_unless({Freedom::Approximate}, unit.exact(1) / square_root(a));
    }
    default: break;
  }
  if (unit.format().width() > 32 || !std::isfinite(a.value) || !std::isfinite(b.value)) return std::nullopt;
  const std::optional<double> value = elementary_function(op, a.value, b.value);
  return value ? FoldedFloat(unit.approximate(*value)) : std::nullopt;
}

Float scale_float(Float x, Scalar power) {
  FloatUnit& unit = *x.unit;
  const int64_t exponent = sign_extend(power.bits, power.width);
  // Below this range the result may be flushed, and above it or on overflow it is undefined.
  unit.require(exponent >= unit.format().least_exponent() && exponent <= unit.format().greatest_exponent() + 1);
  if (!unit.holds()) return x;
  const Float result = unit.multiply(x.value, std::ldexp(1, static_cast<int>(exponent)));
  unit.require(std::isfinite(result.value) &&
               (x.value == 0 || std::ilogb(x.value) + exponent <= unit.format().greatest_exponent()));
  return result;
}

Float split_float(Op op, Float x, uint64_t& second) {
  FloatUnit& unit = *x.unit;
  unit.require(std::isfinite(x.value));
  if (op == Op::GlslModfStruct) {
    const double whole = std::trunc(x.value);
    second = unit.write(unit.exact(whole));
    return unit.exact(std::copysign(x.value - whole, x.value));
  }
  int exponent = 0;
  const double significand = std::frexp(x.value, &exponent);
  second = static_cast<uint64_t>(int64_t{exponent});
  return unit.exact(significand);
}

std::optional<uint64_t> float_component(ConstantOperation& operation, FloatUnit& unit, uint32_t index) {
  const Op op = operation.op;
  const auto& operands = operation.operands;
  if (const auto truth = classify_float(op, unit.format(), operands[0][index].bits)) return *truth;

  const auto read = [&](size_t i) { return operands[i].is_float ? unit.read(operands[i][index]) : unit.exact(0); };
  const Float a = read(0);
  const Float b = read(1);
  const Float c = read(2);
  if (const auto truth = compare_floats(op, a.value, b.value)) return *truth;
  if (op == Op::GlslLdexp) return unit.write(scale_float(a, operands[1][index]));
  if (op == Op::GlslModfStruct || op == Op::GlslFrexpStruct) {
    return unit.write(split_float(op, a, operation.second.bits[index]));
  }
  FoldedFloat result = rounded_function(op, a, b, c);
  if (!result) result = exact_function(op, a, b, c);
  if (!result) result = formula_function(op, a, b, c);
  return result ? std::optional(unit.write(*result)) : std::nullopt;
}

}  // namespace

bool evaluate_floats(ConstantOperation& operation) {
  const FloatUnit fresh = operation.float_unit(operation.operands[0].width);
  return operation.for_each_component([&](uint32_t i) {
    FloatUnit unit = fresh;
    const std::optional<uint64_t> bits = float_component(operation, unit, i);
    return unit.holds() ? bits : std::nullopt;
  });
}

}  // namespace hone
