// Sets of floats, as an interval, and arithmetic on them.
#pragma once

#include <limits>

#include "analysis/comparison.h"

namespace hone {

/// Holds for each component. All but `may_be_nan` speak of the values that are not NaN.
struct FloatFacts {
  double min = -std::numeric_limits<double>::infinity();  // the two zeros count as equal
  double max = std::numeric_limits<double>::infinity();
  bool may_be_nan = true;
  bool is_integral = false;  // or infinite

  bool may_be_infinite() const { return min == FloatFacts{}.min || max == FloatFacts{}.max; }
  bool may_be_zero() const { return min <= 0 && max >= 0; }

  friend bool operator==(const FloatFacts&, const FloatFacts&) = default;
};

/// The IEEE floats of 16, 32 or 64 bits. Each operation gives a set that holds its exact results, their neighbours on
/// both sides, and zero if it holds a denormal. So it is right however a device rounds, fuses or flushes.
class Floats {
 public:
  using Facts = FloatFacts;

  explicit Floats(unsigned width) : width_(width) {}

  unsigned width() const { return width_; }

  static Facts any() { return {}; }
  Facts exactly(uint64_t bits) const;
  /// Moves the bounds outward to numbers of this width.
  Facts rounded(Facts a) const;

  static Facts join(const Facts& a, const Facts& b);

  static Orders orders(const Facts& a, const Facts& b, Domain domain = Domain::Float);
  /// Those of `a` for which the comparison holds with some of `b`.
  Facts narrow(Facts a, Comparison comparison, const Facts& b) const;
  /// With the denormals that a comparison may have taken for zero.
  Facts before_flushing(Facts a) const;

  /// The operations whose result is exact or correctly rounded.
  Facts unary(Op op, const Facts& a) const;
  Facts binary(Op op, const Facts& a, const Facts& b) const;
  Facts ternary(Op op, const Facts& a, const Facts& b, const Facts& c) const;
  Facts square(const Facts& a) const;

  /// The mathematical range of a function that devices only approximate. Unused operands may be anything.
  Facts approximate(Op op, const Facts& a, const Facts& b, const Facts& c) const;

  /// What is left when a device may work with 16 bits.
  Facts relaxed(const Facts& a) const { return Floats(16).rounded(a); }

 private:
  int precision() const { return width_ == 16 ? 11 : width_ == 32 ? 24 : 53; }
  double least_normal() const;
  double greatest() const;
  double round_down(double number) const;
  Facts add(const Facts& a, const Facts& b) const;
  Facts multiply(const Facts& a, const Facts& b) const;
  Facts divide(const Facts& a, const Facts& b) const;

  unsigned width_;
};

}  // namespace hone
