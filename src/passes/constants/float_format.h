// The IEEE formats of 16, 32 and 64 bits. A double holds every value of each.
#pragma once

#include <cstdint>
#include <optional>

#include "grammar/grammar.h"

namespace hone {

class FloatFormat {
 public:
  static bool exists(unsigned width) { return width == 16 || width == 32 || width == 64; }

  explicit FloatFormat(unsigned width);

  unsigned width() const { return width_; }
  /// Of a normal number, as the power of two that a significand from 1 to 2 is multiplied by.
  int least_exponent() const { return 1 - bias_; }
  int greatest_exponent() const { return bias_; }

  bool is_negative(uint64_t bits) const { return (bits >> (width_ - 1) % 64 & 1) != 0; }
  bool is_denormal(uint64_t bits) const;

  double decode(uint64_t bits) const;
  /// `value` is one of the format's. Every NaN becomes the same quiet one.
  uint64_t encode(double value) const;

  /// Rounds a finite number that is given as the nearest double and what that lacks, of which only the sign counts.
  double round(double value, double residue, spv::FPRoundingMode mode) const;

 private:
  unsigned width_;
  int fraction_bits_ = 52;
  int bias_ = 1023;
};

/// The integer that `value` rounds to.
double round_to_integer(double value, spv::FPRoundingMode mode);
/// The nearest integer, unless that is a tie which the usual ways to break one would settle differently.
std::optional<double> round_either_way(double value);

}  // namespace hone
