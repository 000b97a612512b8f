// Applies the algebraic rules to one instruction after another.
#pragma once

#include "analysis/shared_values.h"
#include "passes/algebraic/calculator.h"

namespace hone::algebra {

class Rewriter {
 public:
  /// Without occasions it applies the early rules, and with any the late ones.
  Rewriter(Function& function, const Dominance& dominance, Occasions occasions = {},
           const RuleTable& table = standard_rules);

  /// Tries the rules. If one fires, the instruction has been replaced, or else is pending with all that was built.
  bool apply(Value value) { return matcher_.may_match(module_.op(value)) && try_rules(value); }

  /// Comes before each instruction of the function, and covers all that becomes pending from it.
  void start() { firings_ = 0; }
  /// Operands come before their users, and are up to date. None at the end.
  Value next_pending() {
    if (pending_.empty()) return {};
    module_.operands(pending_.back());
    return pending_.pop_back();
  }

 private:
  /// Operands are simplified before their users, so a few steps are all that any instruction needs. Past this many,
  /// rules are undoing each other.
  static constexpr unsigned max_firings = 64;

  bool try_rules(Value value);
  bool inner_values_die(const Match& match);
  void note_firing(const Match& match);
  [[noreturn]] void report_cycle() const;

  Function& function_;
  Module& module_;
  const RuleTable& table_;
  Occasions occasions_;
  Matcher matcher_;
  Calculator calculator_;
  Vector<Value> pending_;
  std::optional<SharedValues> uses_;  // counted when a rule first asks, and from then on never too low
  std::array<const Rule*, max_firings> fired_;
  unsigned firings_ = 0;
};

}  // namespace hone::algebra
