// Each operation is done in double, along with what that loses. The two give the correctly rounded result in any format
// and direction.
#include "passes/constants/float_unit.h"

#include <cmath>

#include "ir/decorations.h"
#include "support/fma.h"

namespace hone {
namespace {

/// Nearer to the ends of a double's range, residues overflow or become denormals, which a host may flush.
bool has_exact_residues(double x) { return x == 0 || (std::fabs(x) >= 0x1p-900 && std::fabs(x) <= 0x1p1000); }

double residue_of_sum(double a, double b) {
  const double sum = a + b;
  const double taken_from_b = sum - a;
  return (a - (sum - taken_from_b)) + (b - taken_from_b);
}

std::optional<spv::FPRoundingMode> direction_of(Rounding rounding) {
  if (rounding == Rounding::Unknown) return std::nullopt;
  return rounding == Rounding::Nearest ? spv::FPRoundingMode::RTE : spv::FPRoundingMode::RTZ;
}

}  // namespace

std::optional<spv::FPRoundingMode> own_rounding(const Module& module, Value value) {
  if (!module[value].has(Flag::Decorated)) return std::nullopt;
  const Inst* const decoration = find_decoration(module, value, spv::Decoration::FPRoundingMode);
  return decoration ? std::optional(decoration->literal_as<spv::FPRoundingMode>(1)) : std::nullopt;
}

FloatUnit::FloatUnit(const Module& module, Value value, unsigned width)
    : format_(FloatFormat::exists(width) ? width : 32),
      freedoms_(freedoms(module, value, width)),
      denormals_(module.float_modes[width].denormals),
      rounding_(own_rounding(module, value)),
      holds_(FloatFormat::exists(width)) {
  if (!rounding_) rounding_ = direction_of(module.float_modes[width].rounding);
}

// An infinity is in order until something is computed from it: even fast math compares with one.
Float FloatUnit::read(Scalar x) {
  require(x.width == format_.width());
  const double value = format_.decode(x.bits);
  if (std::isnan(value)) note_special(value);
  return exact(format_.is_denormal(x.bits) ? settle_denormal(value) : value);
}

Float FloatUnit::add(double a, double b) {
  take_operand(a);
  take_operand(b);
  // Terms that cancel give -0 when rounding down.
  if (a == -b && std::signbit(a) != std::signbit(b)) require(rounding_ || allows(Freedom::IgnoreZeroSign));
  return finish(a + b, residue_of_sum(a, b));
}

Float FloatUnit::multiply(double a, double b) {
  take_operand(a);
  take_operand(b);
  const double product = a * b;
  if (std::isfinite(a) && std::isfinite(b)) require(std::isfinite(product) && (product != 0 || a == 0 || b == 0));
  return finish(product, exact_fma(a, b, -product));
}

Float FloatUnit::divide(double a, double b) {
  take_operand(a);
  take_operand(b);
  const double quotient = a / b;
  if (!std::isfinite(a) || !std::isfinite(b) || b == 0) return finish(quotient, 0);
  require(std::isfinite(quotient) && (quotient != 0 || a == 0));
  return finish(quotient, exact_fma(-quotient, b, a) * std::copysign(1, b));
}

Float FloatUnit::square_root(double x) {
  take_operand(x);
  require(x >= 0);
  const double root = std::sqrt(x >= 0 ? x : 0);
  return finish(root, exact_fma(-root, root, x));
}

Float FloatUnit::fused_multiply_add(double a, double b, double c) {
  take_operand(a);
  take_operand(b);
  const double product = a * b;
  if (format_.width() < 64) return add(product, c);  // The product is exact.
  require(has_exact_residues(product) && (product != 0 || a == 0 || b == 0));
  if (exact_fma(a, b, -product) == 0) return add(product, c);
  // What the sum loses is not worked out, so only the host's own direction will do.
  take_operand(c);
  require(rounding_ == spv::FPRoundingMode::RTE);
  is_exact_ = false;
  return finish(exact_fma(a, b, c), 0);
}

Float FloatUnit::approximate(double value) {
  require(allows(Freedom::Approximate));
  rounding_ = spv::FPRoundingMode::RTE;  // A rounding mode binds only what is correctly rounded.
  const Float result = finish(value, 0);
  require(is_finite_);
  return result;
}

void FloatUnit::take_operand(double x) {
  if (std::isfinite(x)) return require(has_exact_residues(x));
  note_special(x);
}

void FloatUnit::note_special(double x) {
  is_finite_ = false;
  require(!allows(std::isnan(x) ? Freedom::IgnoreNan : Freedom::IgnoreInf));
}

double FloatUnit::settle_denormal(double x) {
  // A host that flushes its own denormals could not even compare one of 64 bits.
  if (denormals_ == Denormals::Preserved && format_.width() < 64) return x;
  require(denormals_ == Denormals::Flushed);
  is_exact_ = false;
  return std::copysign(0, x);
}

Float FloatUnit::finish(double value, double residue) {
  if (!std::isfinite(value)) {
    note_special(value);
    return exact(value);
  }
  require(has_exact_residues(value));
  if (!holds_) return exact(0);
  const double result = format_.round(value, residue, rounding_.value_or(spv::FPRoundingMode::RTE));
  if (result != value || residue != 0) {
    is_exact_ = false;
    require(rounding_.has_value());
  }
  if (std::isinf(result)) note_special(result);

  const double least_normal = std::ldexp(1, format_.least_exponent());
  if (result == 0 || std::fabs(value) >= least_normal) return exact(result);
  // Devices flush before or after they round.
  require(std::fabs(result) < least_normal || denormals_ == Denormals::Preserved);
  return exact(settle_denormal(result));
}

}  // namespace hone
