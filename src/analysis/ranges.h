// What is known about the numbers that a value can be.
#pragma once

#include <tuple>

#include "analysis/built_in_ranges.h"
#include "analysis/float_facts.h"
#include "analysis/guards.h"
#include "analysis/integer_facts.h"

namespace hone {

struct Induction;

/// The numbers that a scalar or vector type holds, if they are `Integers` or `Floats` as asked.
template <class Numbers>
std::optional<Numbers> numbers_of(const Module& module, Type type) {
  const Inst* inst = &module[type];
  if (inst->op == Op::TypeVector) inst = &module[inst->id(0)];
  if constexpr (std::is_same_v<Numbers, Integers>) {
    if (inst->op == Op::TypeBool) return Integers(1);
    if (inst->op == Op::TypeInt && inst->literal(0) >= 1 && inst->literal(0) <= 64) return Integers(inst->literal(0));
  } else if (inst->op == Op::TypeFloat && inst->literals().size() == 1) {
    if (const Word width = inst->literal(0); width == 16 || width == 32 || width == 64) return Floats(width);
  }
  return std::nullopt;
}

/// Works facts out on demand, and keeps them for each value. It lasts for one walk, during which instructions may be
/// made, replaced by or rewritten to equal ones, and edges may be taken away.
class Ranges {
 public:
  Ranges(const Function& function, const Dominance& dominance);

  /// The facts where `block` runs: the conditions that lead there count too.
  IntegerFacts integer(Value value, const Block* block);
  FloatFacts floating(Value value, const Block* block);

 private:
  /// The instruction whose operands are being looked at.
  struct Site {
    Value value;
    const Inst& inst;
    const Block* block;  // whose conditions count, if any
  };

  struct Slot {
    uint32_t place : 30;  // one more than the position in `kept_`
    uint32_t is_in_progress : 1;
    uint32_t was_exact : 1;
  };

  // In ranges.cpp: the walk, and the facts that come from control flow. `N` is `Integers` or `Floats`.

  template <class Attempt>
  auto until_complete(Attempt attempt);
  template <class N>
  bool try_to_keep(const N& numbers, Value value);
  /// Returns whether the facts are kept now. If they can be had later, the value is pending.
  template <class N>
  bool work_out(const N& numbers, Value value);
  bool is_kept(Value value) const;
  /// False once an attempt has met a value whose facts are still to be worked out. What it finds is then dropped.
  bool is_complete() const { return pending_.size() == pending_at_start_; }

  template <class N>
  typename N::Facts as_defined(const N& numbers, Value value);
  template <class N>
  typename N::Facts at(const N& numbers, Value value, const Block* block);
  template <class N>
  typename N::Facts given(const N& numbers, typename N::Facts facts, Value subject, const Relations& relations);
  template <class N>
  typename N::Facts of_instruction(const N& numbers, const Site& site);
  template <class N>
  bool is_worth_joining(const N& numbers, const typename N::Facts& so_far, size_t joined) const;
  template <class N>
  typename N::Facts of_parts(const N& numbers, const Site& site, size_t count);
  template <class N>
  typename N::Facts of_select(const N& numbers, const Site& site);
  template <class N>
  typename N::Facts of_phi(const N& numbers, const Site& site);
  template <class N>
  typename N::Facts around_loop(const N& numbers, const Site& site, size_t position);
  template <class N>
  typename N::Facts of_induction(const N& numbers, const Induction& induction, const Block* header, Edge back);
  Premise top_test(const Block* header, const Block* latch) const;

  // In range_operations.cpp: the facts that come from arithmetic.

  IntegerFacts operand(const Integers& numbers, const Site& site, size_t index);
  FloatFacts operand(const Floats& numbers, const Site& site, size_t index);
  IntegerFacts of_operation(const Integers& numbers, const Site& site);
  FloatFacts of_operation(const Floats& numbers, const Site& site);
  IntegerFacts of_binary(const Integers& numbers, const Site& site);
  FloatFacts of_binary(const Floats& numbers, const Site& site);
  FloatFacts of_approximation(const Floats& numbers, const Site& site);
  IntegerFacts of_comparison(const Site& site, Comparison comparison);
  template <class N>
  Orders orders_of_operands(const Site& site, Domain domain);
  IntegerFacts of_float_as_integer(const Integers& numbers, const Site& site);
  FloatFacts of_integer_as_float(const Floats& numbers, const Site& site);

  const Function& function_;
  Module& module_;
  const Dominance& dominance_;
  Guards guards_;
  BuiltInRanges built_ins_;

  ValueMap<Slot> slots_;
  std::tuple<Vector<IntegerFacts>, Vector<FloatFacts>> kept_;
  Vector<Value> pending_;
  uint32_t pending_at_start_ = 0;
  const Block* horizon_ = nullptr;  // a loop header: what is made from there on is not looked into
  unsigned depth_ = 0;              // of attempts within attempts
};

}  // namespace hone
