// The elementary functions of GLSL.std.450 and OpenCL.std. They are computed in double precision, and rounded once.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "check/ops/componentwise.h"
#include "check/ops/float_parts.h"
#include "check/ops/ops.h"

namespace hone::check {
namespace {

using std::numbers::pi;

/// What the error of an implementation is proportional to.
enum class Error : uint8_t {
  Relative,     // the result
  Absolute,     // the result, but at least 1: Vulkan bounds these by an absolute error
  Exponential,  // the result times its logarithm, as when it is computed by exp2
};

double error_scale(Error error, double result) {
  const double size = std::abs(result);
  if (error == Error::Exponential && size > 0) return size * (1 + std::abs(std::log2(size)));
  return error == Error::Absolute ? std::max(size, 1.0) : size;
}

struct Elementary {
  double (*value)(double x, double y) = nullptr;
  Error error = Error::Relative;
  /// GLSL leaves the result undefined there. OpenCL gives a NaN or an infinity.
  bool (*is_outside_domain)(double x, double y) = nullptr;
};

// std::lgamma sets a global variable, which would race between threads.
double log_gamma(double x) {
  if (x < 170) return std::log(std::abs(std::tgamma(x)));
  return (x - 0.5) * std::log(x) - x + std::log(2 * pi) / 2 + 1 / (12 * x) - 1 / (360 * x * x * x);
}

double nth_root(double x, double n) {
  if (n == 0) return std::nan("");
  return x < 0 && std::fmod(n, 2) != 0 ? -std::pow(-x, 1 / n) : std::pow(x, 1 / n);
}

Elementary trigonometric(Op op) {
  constexpr auto beyond_one = [](double x, double) { return std::abs(x) > 1; };
  switch (op) {
    case Op::GlslSin:
    case Op::ClSin:
    case Op::ClHalfSin:
    case Op::ClNativeSin: return {[](double x, double) { return std::sin(x); }, Error::Absolute};
    case Op::GlslCos:
    case Op::ClCos:
    case Op::ClHalfCos:
    case Op::ClNativeCos: return {[](double x, double) { return std::cos(x); }, Error::Absolute};
    case Op::GlslTan:
    case Op::ClTan:
    case Op::ClHalfTan:
    case Op::ClNativeTan: return {[](double x, double) { return std::tan(x); }, Error::Absolute};
    case Op::GlslAsin:
    case Op::ClAsin: return {[](double x, double) { return std::asin(x); }, Error::Absolute, beyond_one};
    case Op::GlslAcos:
    case Op::ClAcos: return {[](double x, double) { return std::acos(x); }, Error::Absolute, beyond_one};
    case Op::GlslAtan:
    case Op::ClAtan: return {[](double x, double) { return std::atan(x); }};
    case Op::GlslAtan2:
    case Op::ClAtan2:
      return {[](double y, double x) { return std::atan2(y, x); }, Error::Relative,
              [](double y, double x) { return x == 0 && y == 0; }};
    case Op::ClSinpi: return {[](double x, double) { return std::sin(pi * std::fmod(x, 2)); }, Error::Absolute};
    case Op::ClCospi: return {[](double x, double) { return std::cos(pi * std::fmod(x, 2)); }, Error::Absolute};
    case Op::ClTanpi: return {[](double x, double) { return std::tan(pi * std::fmod(x, 2)); }, Error::Absolute};
    case Op::ClAsinpi: return {[](double x, double) { return std::asin(x) / pi; }};
    case Op::ClAcospi: return {[](double x, double) { return std::acos(x) / pi; }};
    case Op::ClAtanpi: return {[](double x, double) { return std::atan(x) / pi; }};
    case Op::ClAtan2pi: return {[](double y, double x) { return std::atan2(y, x) / pi; }};
    case Op::GlslRadians:
    case Op::ClRadians: return {[](double x, double) { return x * (pi / 180); }};
    case Op::GlslDegrees:
    case Op::ClDegrees: return {[](double x, double) { return x * (180 / pi); }};
    default: return {};
  }
}

Elementary hyperbolic(Op op) {
  switch (op) {
    case Op::GlslSinh:
    case Op::ClSinh: return {[](double x, double) { return std::sinh(x); }, Error::Absolute};
    case Op::GlslCosh:
    case Op::ClCosh: return {[](double x, double) { return std::cosh(x); }, Error::Exponential};
    case Op::GlslTanh:
    case Op::ClTanh: return {[](double x, double) { return std::tanh(x); }, Error::Absolute};
    case Op::GlslAsinh:
    case Op::ClAsinh: return {[](double x, double) { return std::asinh(x); }, Error::Absolute};
    case Op::GlslAcosh:
    case Op::ClAcosh:
      return {[](double x, double) { return std::acosh(x); }, Error::Absolute, [](double x, double) { return x < 1; }};
    case Op::GlslAtanh:
    case Op::ClAtanh:
      return {[](double x, double) { return std::atanh(x); }, Error::Absolute,
              [](double x, double) { return std::abs(x) >= 1; }};
    default: return {};
  }
}

Elementary exponential(Op op) {
  constexpr auto not_positive = [](double x, double) { return x <= 0; };
  switch (op) {
    case Op::GlslExp:
    case Op::ClExp:
    case Op::ClHalfExp:
    case Op::ClNativeExp: return {[](double x, double) { return std::exp(x); }, Error::Exponential};
    case Op::GlslExp2:
    case Op::ClExp2:
    case Op::ClHalfExp2:
    case Op::ClNativeExp2: return {[](double x, double) { return std::exp2(x); }, Error::Exponential};
    case Op::ClExp10:
    case Op::ClHalfExp10:
    case Op::ClNativeExp10: return {[](double x, double) { return std::pow(10, x); }, Error::Exponential};
    case Op::ClExpm1: return {[](double x, double) { return std::expm1(x); }};
    case Op::GlslLog:
    case Op::ClLog:
    case Op::ClHalfLog:
    case Op::ClNativeLog: return {[](double x, double) { return std::log(x); }, Error::Absolute, not_positive};
    case Op::GlslLog2:
    case Op::ClLog2:
    case Op::ClHalfLog2:
    case Op::ClNativeLog2: return {[](double x, double) { return std::log2(x); }, Error::Absolute, not_positive};
    case Op::ClLog10:
    case Op::ClHalfLog10:
    case Op::ClNativeLog10: return {[](double x, double) { return std::log10(x); }, Error::Absolute};
    case Op::ClLog1p: return {[](double x, double) { return std::log1p(x); }};
    case Op::GlslPow:
    case Op::ClPow:
    case Op::ClPown:
      return {[](double x, double y) { return std::pow(x, y); }, Error::Exponential,
              [](double x, double y) { return x < 0 || (x == 0 && y <= 0); }};
    case Op::ClPowr:
    case Op::ClHalfPowr:
    case Op::ClNativePowr:
      return {[](double x, double y) { return x < 0 ? std::nan("") : std::pow(x, y); }, Error::Exponential};
    default: return {};
  }
}

Elementary algebraic_and_special(Op op) {
  switch (op) {
    case Op::GlslSqrt:
    case Op::ClSqrt:
    case Op::ClHalfSqrt:
    case Op::ClNativeSqrt:
      return {[](double x, double) { return std::sqrt(x); }, Error::Relative, [](double x, double) { return x < 0; }};
    case Op::GlslInverseSqrt:
    case Op::ClRsqrt:
    case Op::ClHalfRsqrt:
    case Op::ClNativeRsqrt:
      return {[](double x, double) { return 1 / std::sqrt(x); }, Error::Relative,
              [](double x, double) { return x <= 0; }};
    case Op::ClHalfRecip:
    case Op::ClNativeRecip: return {[](double x, double) { return 1 / x; }};
    case Op::ClHalfDivide:
    case Op::ClNativeDivide: return {[](double x, double y) { return x / y; }};
    case Op::ClCbrt: return {[](double x, double) { return std::cbrt(x); }};
    case Op::ClRootn: return {nth_root};
    case Op::ClHypot: return {[](double x, double y) { return std::hypot(x, y); }};
    case Op::ClErf: return {[](double x, double) { return std::erf(x); }};
    case Op::ClErfc: return {[](double x, double) { return std::erfc(x); }};
    case Op::ClTgamma: return {[](double x, double) { return std::tgamma(x); }, Error::Exponential};
    case Op::ClLgamma: return {[](double x, double) { return log_gamma(x); }, Error::Absolute};
    default: return {};
  }
}

Elementary elementary(Op op) {
  for (const auto family : {trigonometric, exponential, algebraic_and_special, hyperbolic}) {
    if (const Elementary function = family(op); function.value) return function;
  }
  return {};
}

void evaluate(Alu& alu, const Instruction& in) {
  const Elementary function = elementary(in.op);
  const FloatUnit unit = alu.float_unit(in.result.scalar(), in);
  const bool has_domain = function.is_outside_domain != nullptr && info(in.op).group == OpGroup::Glsl;
  const bool is_control = alu.noise.units != 0;
  const Operand& second = in[1];
  map_cells<2>(alu, in, [&](Lane, Cell first_cell, Cell second_cell) {
    const Real x = unit.read(first_cell);
    Real y = x;
    if (is_float(second.scalar())) y = unit.read(second_cell);
    if (is_integer(second.scalar())) {
      y = {static_cast<double>(sign_extend(second_cell.bits, second.width())), second_cell.state, &unit};
    }
    const double exact = function.value(x.value, y.value);
    const Real result = unit.approximate(exact, x.state | y.state, is_control ? error_scale(function.error, exact) : 0);
    return unit.write(undefined_if(has_domain && function.is_outside_domain(x.value, y.value), result));
  });
}

}  // namespace

Calculation elementary_calculation(Op op) { return elementary(op).value ? evaluate : nullptr; }

FloatParts split_float(Op op, const FloatUnit& unit, Cell value, Cell divisor, Scalar second) {
  const Real x = unit.read(value);
  const auto integer = [&](int number, State state) {
    return Cell{static_cast<uint64_t>(int64_t{number}) & low_bits(bit_width(second)), state};
  };
  switch (op) {
    case Op::GlslModf:
    case Op::GlslModfStruct:
    case Op::ClModf: {
      double whole = 0;
      const double part = std::modf(x.value, &whole);
      return {unit.write(x.with(part)), unit.write(x.with(whole))};
    }
    case Op::ClFract: {
      const double whole = std::floor(x.value);
      const double below_one = 1 - unit_in_last_place(0.5, unit.format());
      const double part = std::isinf(x.value) ? std::copysign(0, x.value) : std::min(x.value - whole, below_one);
      return {unit.write(unit.rounded(part, x.state)), unit.write(x.with(whole))};
    }
    case Op::ClSincos:
      return {unit.write(unit.approximate(std::sin(x.value), x.state, 1)),
              unit.write(unit.approximate(std::cos(x.value), x.state, 1))};
    case Op::ClLgammaR: {
      const double result = log_gamma(x.value);
      return {unit.write(unit.approximate(result, x.state, error_scale(Error::Absolute, result))),
              integer(std::signbit(std::tgamma(x.value)) ? -1 : 1, x.state)};
    }
    case Op::ClRemquo: {
      const Real y = unit.read(divisor);
      int quotient = 0;
      const double remainder = std::remquo(x.value, y.value, &quotient);
      return {unit.write(unit.rounded(remainder, x.state | y.state)), integer(quotient, x.state | y.state)};
    }
    default: {
      int exponent = 0;
      const double significand = std::isfinite(x.value) ? std::frexp(x.value, &exponent) : x.value;
      const Real result = undefined_if(op != Op::ClFrexp && !std::isfinite(x.value), x.with(significand));
      return {unit.write(result), integer(exponent, result.state)};
    }
  }
}

}  // namespace hone::check
