// Float arithmetic of one width, as one instruction's modes and freedoms define it.
//
// A unit declines, and stays so, once it meets something whose result the module leaves to the device: a denormal that
// may or may not be flushed, a rounding whose direction is unknown, or a NaN or an infinity that may be ignored. So a
// formula is written straight down, and asked at its end whether it holds.
#pragma once

#include "ir/module.h"
#include "passes/constants/float_format.h"
#include "passes/constants/numbers.h"

namespace hone {

class FloatUnit;

/// A value of a unit's format. Each operator rounds.
struct Float {
  double value;
  FloatUnit* unit;
};

class FloatUnit {
 public:
  /// For the instruction `value`. Declines at once if no format has this width.
  FloatUnit(const Module& module, Value value, unsigned width);

  const FloatFormat& format() const { return format_; }
  bool allows(Freedom freedom) const { return freedoms_.has(freedom); }

  bool holds() const { return holds_; }
  void require(bool condition) { holds_ &= condition; }
  /// For a formula that a device may evaluate in other ways: so far every step was exact, or it has these freedoms.
  void require_exact_unless(Freedoms freedoms) {
    require(is_finite_ && (is_exact_ || (freedoms_ & freedoms) == freedoms));
  }

  Float read(Scalar x);
  uint64_t write(Float x) const { return format_.encode(x.value); }
  /// `value` is one of the format's.
  Float exact(double value) { return {value, this}; }

  /// Rounds a number that a double holds, or a sum of two.
  Float rounded(double value) { return finish(value, 0); }
  Float add(double a, double b);
  Float multiply(double a, double b);
  Float divide(double a, double b);
  Float square_root(double x);
  Float fused_multiply_add(double a, double b, double c);
  /// The result of a function whose last bits are up to the device.
  Float approximate(double value);

 private:
  void take_operand(double x);
  void note_special(double x);
  double settle_denormal(double x);
  Float finish(double value, double residue);

  FloatFormat format_;
  Freedoms freedoms_;
  Denormals denormals_;
  std::optional<spv::FPRoundingMode> rounding_;
  bool holds_;
  bool is_exact_ = true;
  bool is_finite_ = true;
};

/// The mode in an instruction's FPRoundingMode decoration.
std::optional<spv::FPRoundingMode> own_rounding(const Module& module, Value value);

inline Float operator-(Float a) { return {-a.value, a.unit}; }
inline Float operator+(Float a, Float b) { return a.unit->add(a.value, b.value); }
inline Float operator-(Float a, Float b) { return a + -b; }
inline Float operator*(Float a, Float b) { return a.unit->multiply(a.value, b.value); }
inline Float operator/(Float a, Float b) { return a.unit->divide(a.value, b.value); }
inline Float operator-(double a, Float b) { return b.unit->exact(a) - b; }
inline Float operator*(double a, Float b) { return b.unit->exact(a) * b; }
inline Float square_root(Float x) { return x.unit->square_root(x.value); }

}  // namespace hone
