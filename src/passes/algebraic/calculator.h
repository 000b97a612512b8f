// Works out the conditions of rules and the constants in their results, one lane at a time.
#pragma once

#include "analysis/ranges.h"
#include "passes/algebraic/matcher.h"

namespace hone::algebra {

class Calculator {
 public:
  Calculator(Function& function, const Dominance& dominance, const RuleTable& table)
      : function_(function), module_(function.module()), dominance_(dominance), table_(table) {}

  /// Whether the rule's condition holds in every lane.
  bool condition_holds(const Match& match);

  /// An integer, a truth value or the bits of a double. None if a constant in it is not an ordinary number, or if a
  /// float overflows or underflows on the way.
  std::optional<uint64_t> calculate(const Match& match, uint16_t step, unsigned lane);

 private:
  uint64_t evaluate(uint16_t index);
  uint64_t read(Calculation calculation, Value value);
  uint64_t fact(Calculation calculation, Value value);
  uint64_t combine(Calculation calculation, uint64_t a, uint64_t b);

  Function& function_;
  const Module& module_;
  const Dominance& dominance_;
  const RuleTable& table_;
  std::optional<Ranges> ranges_;  // made when a rule first asks

  // Of the calculation at hand.
  const Match* match_ = nullptr;
  unsigned lane_ = 0;
  unsigned lane_count_ = 1;  // of the widest constant that it has read
  bool has_failed_ = false;
};

}  // namespace hone::algebra
