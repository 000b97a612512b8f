// Float arithmetic under the rules that a module sets, and with the noise that those rules allow.
//
// A plain run rounds every operation correctly. A control is a run of the original that takes the liberties that an
// optimizer or a driver may take: it moves rounded results by a few units, flips the signs of zeros and flushes
// denormals, each only where the module permits it. What no control can move has to match exactly.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "check/load/code.h"
#include "check/run/float_format.h"

namespace hone::check {

enum class Denormals : uint8_t { Either, Preserved, Flushed };

/// What an entry point says about one float type.
struct FloatMode {
  Word fast_math = 0;  ///< A mask of FPFastMathMode.
  Denormals denormals = Denormals::Either;
  std::optional<FPRoundingMode> rounding;
};

using FloatModes = std::array<FloatMode, scalar_count>;

struct Noise {
  uint64_t seed = 0;
  double units = 0;  ///< The most by which a result moves, in its last place. 0 in a plain run.
  int bias = 0;      ///< If not 0, every result moves this way.
  /// Whether even sums such as 3 + 0.5 move. That upsets loop counters, so such a control is not to be trusted far.
  bool shakes_round_sums = false;
};

class FloatUnit;

/// A float on its way through a formula. Each operator rounds.
struct Real {
  double value;
  State state;
  const FloatUnit* unit;

  /// The same but for its value, which has to be exact.
  [[nodiscard]] Real with(double other) const { return {other, state, unit}; }
};

class FloatUnit {
 public:
  /// For the operations of one instruction. In the original, NaN and infinity are unsettled where fast math lets an
  /// optimizer ignore them. In the optimized module they are values, which have to match.
  FloatUnit(Scalar format, const Instruction& instruction, const FloatMode& mode, const Noise& noise, bool is_original);

  [[nodiscard]] Scalar format() const { return format_; }
  [[nodiscard]] bool may_rearrange() const { return may_rearrange_; }
  [[nodiscard]] Real constant(double value) const { return {round(value), State::Defined, this}; }

  [[nodiscard]] Real read(Cell cell) const {
    const Real real = read_for_ordering(cell);
    return std::isinf(real.value) ? Real{real.value, real.state | special_state(real.value), this} : real;
  }
  /// For comparisons, minima and maxima, in which even fast math has no use for misplacing an infinity.
  [[nodiscard]] Real read_for_ordering(Cell cell) const {
    const double value = decode_float(cell.bits, format_);
    return {plain_ ? value : flush(value), std::isnan(value) ? cell.state | special_state(value) : cell.state, this};
  }
  [[nodiscard]] Cell write(Real real) const {
    return {encode_float(plain_ ? real.value : vary_sign(real.value), format_), real.state};
  }

  [[nodiscard]] Real add(Real a, Real b) const {
    return finish(plain_ ? round(a.value + b.value) : careful_sum(a.value, b.value), a, b);
  }
  [[nodiscard]] Real multiply(Real a, Real b) const {
    return finish(plain_ ? round(a.value * b.value) : careful_product(a.value, b.value), a, b);
  }
  [[nodiscard]] Real divide(Real a, Real b) const;
  [[nodiscard]] Real fused_multiply_add(Real a, Real b, Real c) const;

  /// The result of a conversion or another operation that rounds correctly. See round_float for `residue`.
  [[nodiscard]] Real rounded(double value, State state, double residue = 0) const;
  /// The result of a function that is only accurate to some units in the last place of `scale`.
  [[nodiscard]] Real approximate(double value, State state, double scale) const;
  [[nodiscard]] Real approximate(double value, State state) const { return approximate(value, state, value); }

  /// For formulas such as a dot product, whose order of evaluation is open even where the module is strict.
  [[nodiscard]] FloatUnit loosened() const;
  /// Unsettled for a NaN or an infinity that an optimizer may ignore.
  [[nodiscard]] State special_state(double value) const;
  [[nodiscard]] double either_zero() const { return noise_.seed / 4 % 2 == 0 ? 0.0 : -0.0; }

 private:
  [[nodiscard]] double round(double value) const {
    if (format_ == Scalar::F32) return static_cast<float>(value);
    return format_ == Scalar::F64 ? value : round_float(value, format_);
  }
  [[nodiscard]] Real finish(double result, Real a, Real b) const {
    const State state = a.state | b.state;
    return {result, std::isfinite(result) ? state : state | overflow_state(result, a.value, b.value), this};
  }
  [[nodiscard]] State overflow_state(double result, double a, double b) const;
  [[nodiscard]] double careful_sum(double a, double b) const;
  [[nodiscard]] double careful_product(double a, double b) const;
  [[nodiscard]] double settle(double value, double residue) const;
  [[nodiscard]] double shake(double value, double scale) const;
  [[nodiscard]] double flush(double value) const;
  [[nodiscard]] double vary_sign(double value) const;
  [[nodiscard]] bool allows(FPFastMathMode flag) const { return has_bit(fast_math_, flag); }

  Scalar format_;
  Word fast_math_;
  Denormals denormals_;
  FPRoundingMode rounding_;
  Noise noise_;
  bool is_original_;
  bool may_rearrange_;
  bool rounding_is_open_;
  bool plain_;  // rounds to nearest, and nothing else
};

inline Real operator-(Real a) { return a.with(-a.value); }
inline Real operator+(Real a, Real b) { return a.unit->add(a, b); }
inline Real operator-(Real a, Real b) { return a + -b; }
inline Real operator*(Real a, Real b) { return a.unit->multiply(a, b); }
inline Real operator/(Real a, Real b) { return a.unit->divide(a, b); }
inline Real operator-(double a, Real b) { return b.unit->constant(a) - b; }
inline Real operator*(double a, Real b) { return b.unit->constant(a) * b; }
inline Real operator/(double a, Real b) { return b.unit->constant(a) / b; }

/// `x`, but undefined if its operands were outside the function's domain.
inline Real undefined_if(bool outside, Real x) {
  return {x.value, x.state | state_if(outside, State::Undefined), x.unit};
}
/// `x`, which was chosen by looking at `others`.
inline Real depending_on(Real x, Real other) { return {x.value, x.state | other.state, x.unit}; }

inline Real square_root(Real x) { return x.unit->approximate(std::sqrt(x.value), x.state); }
/// These prefer a number to a NaN.
Real minimum(Real a, Real b);
Real maximum(Real a, Real b);

}  // namespace hone::check
