// A test counts when it compares an induction variable, or one operation on it, with a bound. Start, step and bound
// need not be constants: their ranges give a least and a greatest count.
//
// Integers that are added to have a formula. The others are stepped through as sets, until the test can fail and then
// until it must. For floats those sets hold what any rounding gives, so `t += 0.1` may have no exact count.
#include "analysis/trip_counts.h"

#include <functional>

#include "analysis/loops.h"
#include "analysis/ranges.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace hone {
namespace {

constexpr uint64_t max_steps_tried = 64;
constexpr uint64_t max_steps_tried_with_hint = 4096;

/// What a test looks at: an induction variable, or `op variable operand`.
struct TestedCounter {
  Value tested;
  Induction induction;
  Op op = Op::Nop;
  Value operand{};
};

std::optional<TestedCounter> find_counter(const Module& module, const Dominance& dominance, Value subject,
                                          const Block* header) {
  const auto counter_in = [&](Value phi, Op op, Value operand) -> std::optional<TestedCounter> {
    if (module.op(phi) != Op::Phi || module.block(phi) != header) return std::nullopt;
    const std::optional<Induction> induction = match_induction(module, dominance, phi);
    return induction ? std::optional(TestedCounter{subject, *induction, op, operand}) : std::nullopt;
  };
  const Op op = module.op(subject);
  if (op == Op::Phi) return counter_in(subject, Op::Nop, {});
  const std::span<const Value> terms = module.operands(subject);
  if (terms.size() != 2) return std::nullopt;
  if (is_made_before(module, dominance, terms[1], header)) return counter_in(terms[0], op, terms[1]);
  const bool commutes = op == Op::IAdd || op == Op::IMul || op == Op::FAdd || op == Op::FMul;
  return commutes && is_made_before(module, dominance, terms[0], header) ? counter_in(terms[1], op, terms[0])
                                                                         : std::nullopt;
}

/// The sets of numbers that a test is about.
template <class Numbers>
struct Progression {
  Numbers numbers;
  TestedCounter counter;
  Comparison comparison;
  typename Numbers::Facts start, step, operand, bound;
  bool is_relaxed;  // some instruction on the way may work with 16 bits

  typename Numbers::Facts apply(Op op, const typename Numbers::Facts& a, const typename Numbers::Facts& b) const {
    if constexpr (std::is_same_v<Numbers, Floats>) {
      if (op == Op::FDiv) return numbers.approximate(op, a, b, {});
    }
    return op == Op::Nop ? a : numbers.binary(op, a, b);
  }
};

/// `limit` says what is left of each number that a relaxed instruction handles.
template <class Numbers, class Limit>
TripCount count_by_stepping(const Progression<Numbers>& run, uint64_t max_steps, Limit limit) {
  TripCount count;
  if (run.bound == run.numbers.any() || run.step == run.numbers.any()) return count;
  typename Numbers::Facts now = limit(run.start);
  for (uint64_t trip = 0; trip <= max_steps; ++trip) {
    const typename Numbers::Facts seen = limit(run.apply(run.counter.op, now, limit(run.operand)));
    const std::optional<bool> passes =
        run.comparison.decide(Numbers::orders(seen, limit(run.bound), run.comparison.domain));
    if (passes == false) return {count.least, trip};
    if (passes == true && count.least == trip) ++count.least;
    const typename Numbers::Facts next = limit(run.apply(run.counter.induction.op, now, limit(run.step)));
    if (std::exchange(now, next) == next) break;
  }
  return count;
}

bool is_integer_sum(Op op) { return op == Op::IAdd || op == Op::ISub; }

std::optional<TripCount> count_by_formula(const Progression<Integers>& run) {
  const Op op = run.counter.induction.op;
  const bool has_offset = is_integer_sum(run.counter.op) && run.operand.is_constant();
  if (!is_integer_sum(op) || !run.step.is_constant() || run.step.ones == 0 ||
      (run.counter.op != Op::Nop && !has_offset))
    return std::nullopt;

  // Renumber from 0 to `top`, so that the counter rises and the comparison is unsigned.
  const uint64_t top = run.numbers.mask();
  const bool falls = (run.step.signed_min < 0) != (op == Op::ISub);
  const uint64_t stride = run.step.signed_min < 0 ? (0 - run.step.ones) & top : run.step.ones;
  const auto renumbered = [&](const IntegerFacts& facts) {
    const auto lowest = static_cast<uint64_t>(run.numbers.lowest());
    const bool is_signed = run.comparison.domain == Domain::Signed;
    const uint64_t min = is_signed ? static_cast<uint64_t>(facts.signed_min) - lowest : facts.unsigned_min;
    const uint64_t max = is_signed ? static_cast<uint64_t>(facts.signed_max) - lowest : facts.unsigned_max;
    return falls ? std::pair(top - max, top - min) : std::pair(min, max);
  };
  const auto [first_min, first_max] = renumbered(run.apply(run.counter.op, run.start, run.operand));
  const auto [bound_min, bound_max] = renumbered(run.bound);
  const Orders holds = (falls ? run.comparison.swapped() : run.comparison).holds;

  if (holds == Orders{Order::Less, Order::Greater}) {
    const uint64_t distance = (bound_min - first_min) & top;
    if (first_min != first_max || bound_min != bound_max || distance % stride != 0) return std::nullopt;
    return TripCount{distance / stride, distance / stride};
  }
  const uint64_t inclusive = holds.has(Order::Equal) ? 1 : 0;
  const bool may_wrap = bound_max > top - (stride - 1) - inclusive;
  if (!holds.has(Order::Less) || holds.has(Order::Greater) || may_wrap) return std::nullopt;
  const auto steps_to = [&](uint64_t from, uint64_t to) { return from < to ? (to - from - 1) / stride + 1 : 0; };
  return TripCount{steps_to(first_max, bound_min + inclusive), steps_to(first_min, bound_max + inclusive)};
}

TripCount count_progression(const Module& module, const Progression<Integers>& run, uint64_t max_steps) {
  if (!run.is_relaxed) {
    const std::optional<TripCount> count = count_by_formula(run);
    return count ? *count : count_by_stepping(run, max_steps, std::identity());
  }
  // In 16 bits a shift may go too far, and only sums of signed numbers are sure to keep their sign.
  const TestedCounter& counter = run.counter;
  const bool only_sums = is_integer_sum(counter.induction.op) && (!counter.operand || is_integer_sum(counter.op));
  if (!only_sums && (run.step.unsigned_max >= 16 || (counter.operand && run.operand.unsigned_max >= 16))) return {};
  const Inst& type = module[module.type(counter.tested)];
  const bool is_signed = run.comparison.domain == Domain::Signed && type.op == Op::TypeInt && type.literal(1) != 0;
  return count_by_stepping(run, max_steps, [&](const IntegerFacts& facts) {
    const bool fits = only_sums && is_signed && facts.signed_min >= INT16_MIN && facts.signed_max <= INT16_MAX;
    return fits ? facts : run.numbers.relaxed(facts);
  });
}

TripCount count_progression(const Module& module, const Progression<Floats>& run, uint64_t max_steps) {
  const auto is_unpredictable = [&](Value value) {
    return module.op(value) == Op::FDiv &&
           (run.is_relaxed || !freedoms(module, value, run.numbers.width()).has(Freedom::Approximate));
  };
  if (is_unpredictable(run.counter.induction.next) || is_unpredictable(run.counter.tested)) return {};
  return count_by_stepping(
      run, max_steps, [&](const FloatFacts& facts) { return run.is_relaxed ? run.numbers.relaxed(facts) : facts; });
}

}  // namespace

TripCount TripCounter::count_passes(const Block* header, Edge stay) {
  const Premise premise = premise_on(function_, stay);
  if (const std::optional<uint64_t> fixed = scalar_bits(module_, premise.condition))
    return (*fixed != 0) == premise.is_true ? TripCount{.least = TripCount::unbounded} : TripCount{0, 0};

  Value whole = premise.condition;
  if (module_.op(whole) == Op::LogicalNot) whole = module_.operand(whole, 0);
  TripCount count;
  for (const Relation& relation : Relations(module_, premise)) {
    if (!relation.other) continue;
    const TripCount part = relation.comparison.domain == Domain::Float ? count_while<Floats>(relation, header)
                                                                       : count_while<Integers>(relation, header);
    count.greatest = std::min(count.greatest, part.greatest);
    // Otherwise another part of the condition may fail first.
    if (relation.source == whole) count.least = std::max(count.least, part.least);
  }
  return count;
}

template <class Numbers>
TripCount TripCounter::count_while(const Relation& relation, const Block* header) {
  constexpr bool is_float = std::is_same_v<Numbers, Floats>;
  const Value subject = !is_float && module_.op(relation.subject) == Op::Bitcast ? module_.operand(relation.subject, 0)
                                                                                 : relation.subject;
  const std::optional<TestedCounter> counter = find_counter(module_, dominance_, subject, header);
  const std::optional<Numbers> numbers = numbers_of<Numbers>(module_, module_.type(subject));
  if (!counter || !numbers) return {};
  const Induction& induction = counter->induction;
  const auto is_alike = [&](Value value) {
    const std::optional<Numbers> own = numbers_of<Numbers>(module_, module_.type(value));
    return own && own->width() == numbers->width() && !is_vector(module_, module_.type(value));
  };
  if (!is_alike(induction.phi) || !is_alike(relation.other)) return {};

  const auto facts_of = [&](Value value) {
    if constexpr (is_float) {
      return is_alike(value) ? ranges_.floating(value, dominance_.parent(header)) : numbers->any();
    } else {
      if (is_alike(value)) return ranges_.integer(value, dominance_.parent(header));
      // The count of a shift may have another width.
      const uint64_t count = integer_value(module_, value).value_or(UINT64_MAX);
      return count < numbers->width() ? numbers->exactly(count) : numbers->any();
    }
  };
  const std::array steps = {induction.phi, induction.next, subject, relation.subject, relation.source};
  const Progression<Numbers> run = {
      .numbers = *numbers,
      .counter = *counter,
      .comparison = relation.comparison,
      .start = facts_of(induction.start),
      .step = facts_of(induction.step),
      .operand = facts_of(counter->operand),
      .bound = facts_of(relation.other),
      .is_relaxed = std::ranges::any_of(steps, [&](Value value) { return module_[value].has(Flag::RelaxedPrecision); }),
  };
  const bool is_hinted = has_loop_hint(module_, header, spv::LoopControl::Unroll);
  return count_progression(module_, run, is_hinted ? max_steps_tried_with_hint : max_steps_tried);
}

}  // namespace hone
