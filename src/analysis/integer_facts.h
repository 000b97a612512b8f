// Sets of integers, as known bits and two intervals, and arithmetic on them.
#pragma once

#include "analysis/comparison.h"

namespace hone {

/// Holds for each component. A boolean is an integer of one bit. Bits above the width are clear in both masks.
struct IntegerFacts {
  uint64_t zeros;  // the bits that are known to be 0
  uint64_t ones;
  uint64_t unsigned_min;
  uint64_t unsigned_max;
  int64_t signed_min;
  int64_t signed_max;

  bool is_constant() const { return unsigned_min == unsigned_max; }

  friend bool operator==(const IntegerFacts&, const IntegerFacts&) = default;
};

/// The integers of one width, from 1 to 64 bits. Each operation gives a set that holds all of its results, and every
/// integer wherever some result would be undefined.
class Integers {
 public:
  using Facts = IntegerFacts;

  explicit Integers(unsigned width) : width_(width), mask_(UINT64_MAX >> (64 - width)) {}

  unsigned width() const { return width_; }
  uint64_t mask() const { return mask_; }
  int64_t highest() const { return static_cast<int64_t>(mask_ >> 1); }
  int64_t lowest() const { return -highest() - 1; }

  Facts any() const { return {0, 0, 0, mask_, lowest(), highest()}; }
  Facts exactly(uint64_t bits) const;
  Facts unsigned_between(uint64_t min, uint64_t max) const;
  Facts signed_between(int64_t min, int64_t max) const;
  Facts with_bits(uint64_t zeros, uint64_t ones) const;

  static Facts join(const Facts& a, const Facts& b);
  /// Only code that never runs has an empty set, so any facts will do for that.
  Facts meet(const Facts& a, const Facts& b) const;

  static Orders orders(const Facts& a, const Facts& b, Domain domain);
  /// Those of `a` for which the comparison holds with some of `b`.
  Facts narrow(Facts a, Comparison comparison, const Facts& b) const;

  /// The operand of a conversion or a count of bits has the width `from`.
  Facts unary(Op op, const Facts& a, const Integers& from) const;
  /// The count of a shift may have any width.
  Facts binary(Op op, const Facts& a, const Facts& b) const;
  Facts ternary(Op op, const Facts& a, const Facts& b, const Facts& c) const;

  /// What is left when a device may keep just 16 bits, and extend them either way.
  Facts relaxed(const Facts& a) const { return width_ <= 16 || a.unsigned_max <= INT16_MAX ? a : any(); }

 private:
  int64_t as_signed(uint64_t bits) const;
  uint64_t as_bits(int64_t number) const { return static_cast<uint64_t>(number) & mask_; }

  Facts tighten(Facts a) const;
  void keep_run(Facts& a, uint64_t first, uint64_t length, uint64_t more_length) const;
  Facts complement(const Facts& a) const;
  Facts add(const Facts& a, const Facts& b, uint64_t carry) const;
  Facts multiply(const Facts& a, const Facts& b) const;
  Facts divide(Op op, const Facts& a, const Facts& b) const;
  Facts shift(Op op, const Facts& a, const Facts& count) const;
  Facts magnitude(const Facts& a) const;

  unsigned width_;
  uint64_t mask_;
};

}  // namespace hone
