// Works out the conditions of rules and the constants in their results, one lane at a time.
#pragma once

#include "analysis/ranges.h"
#include "passes/algebraic/matcher.h"

namespace hone::algebra {

class Calculator {
 public:
  Calculator(Function& function, const Dominance& dominance, const RuleTable& table)
      : function_(function), module_(function.module()), dominance_(dominance), table_(table) {}

  /// Facts are kept from one rule to the next, until this is called for another instruction.
  void forget_facts() { integers_.subjects = floats_.subjects = {}; }

  /// Whether the rule's condition holds in every lane.
  bool condition_holds(const Match& match);

  /// An integer, a truth value or the bits of a double. None if a constant in it is not an ordinary number, or if a
  /// float overflows or underflows on the way.
  std::optional<uint64_t> calculate(const Match& match, uint16_t step, unsigned lane);

 private:
  /// The facts about the last two values that were asked about.
  template <class Facts>
  struct Recent {
    std::array<Value, 2> subjects{};
    std::array<Facts, 2> facts;

    template <class Find>
    const Facts& about(Value value, Find find) {
      if (subjects[0] != value && subjects[1] != value) {
        subjects = {value, subjects[0]};
        facts = {find(), facts[0]};
      }
      return facts[subjects[0] == value ? 0 : 1];
    }
  };

  uint64_t evaluate(uint16_t index);
  uint64_t read(Calculation calculation, Value value);
  uint64_t fact(Calculation calculation, Value value);
  uint64_t combine(Calculation calculation, uint64_t a, uint64_t b);

  Function& function_;
  const Module& module_;
  const Dominance& dominance_;
  const RuleTable& table_;
  std::optional<Ranges> ranges_;  // made when a rule first asks
  Recent<IntegerFacts> integers_{};
  Recent<FloatFacts> floats_{};

  // Of the calculation at hand.
  const Match* match_ = nullptr;
  unsigned lane_ = 0;
  unsigned lane_count_ = 1;  // of the widest constant that it has read
  bool has_failed_ = false;
};

}  // namespace hone::algebra
