// A counter with constant bounds is drawn at random and then run, until one turns up that stops in time. That reaches
// what no list of forms would: limits that are stepped over, tests that point the wrong way, counts that wrap around.

#include "generator/counters.h"

#include <algorithm>

#include "generator/constants.h"
#include "generator/expressions.h"

namespace hone::generator {
namespace {

constexpr unsigned short_loop_trips = 5;
constexpr unsigned long_loop_trips = 36;

/// A plan in numbers. Integers are sign-extended, and floats are in quarters.
class Count {
 public:
  Count(Random& random, TypeRef type, Tested tested, unsigned most_trips) : type_(type), tested_(tested) {
    draw_progression(random);
    limit_ = initial_;
    for (unsigned steps = random.below(most_trips + 1); steps > 0; --steps) limit_ = next(limit_);
    limit_ = wrapped(static_cast<uint64_t>(limit_) + random.pick<uint64_t>({0, 0, 0, 1, ~uint64_t{0}}));
    comparison_ =
        is_float()
            ? random.pick({Op::SLessThan, Op::SLessThanEqual, Op::SGreaterThan, Op::SGreaterThanEqual, Op::INotEqual})
            : integer_comparison_op(random);
    limit_first_ = random.chance(20);
    stops_if_true_ = random.chance(25);
  }

  /// The counts that the body sees, if there are no more than `most_trips` and the floats among them are exact.
  [[nodiscard]] std::optional<std::vector<int64_t>> run(unsigned most_trips) const {
    std::vector<int64_t> seen;
    if (!is_exact(limit_)) return std::nullopt;
    for (int64_t count = initial_; seen.size() <= most_trips && is_exact(count) && is_exact(next(count));
         count = next(count)) {
      if (tested_ == Tested::AtTop && !goes_on(count)) return seen;
      seen.push_back(count);
      if (tested_ != Tested::AtTop && !goes_on(tested_ == Tested::NewAtBottom ? next(count) : count)) return seen;
    }
    return std::nullopt;
  }

  [[nodiscard]] CounterPlan plan(Program& program) const {
    const auto constant = [&](int64_t number) {
      return is_float() ? float_constant(program, type_, static_cast<int>(number))
                        : integer_constant(program, type_, static_cast<uint64_t>(number));
    };
    return {.initial = constant(initial_),
            .advance = advance_,
            .step = constant(step_),
            .tested = tested_,
            .comparison = is_float() ? float_comparison_op(program.random, comparison_) : comparison_,
            .limit = constant(limit_),
            .limit_first = limit_first_,
            .stops_if_true = stops_if_true_,
            .range = {stored_bound, is_float() && initial_ % 4 == 0 && step_ % 4 == 0}};
  }

 private:
  [[nodiscard]] bool is_float() const { return type_->kind == Kind::Float; }

  void draw_progression(Random& random) {
    if (is_float()) {
      advance_ = random.pick({Op::FAdd, Op::FAdd, Op::FAdd, Op::FSub, Op::FMul});
      step_ = advance_ == Op::FMul ? random.pick({8, 8, 2, 12}) : random.pick({4, 4, 4, 1, 2, 6, -4});
      initial_ = random.pick({0, 0, 4, 4, -4, -8, 1, 16, 64});
      return;
    }
    const bool adds = random.chance(70);
    advance_ = adds ? random.pick({Op::IAdd, Op::IAdd, Op::ISub})
                    : random.pick({Op::IMul, Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic});
    step_ = adds ? random.pick({1, 1, 1, 1, 2, 3, -1, -2, 100}) : random.between(1, 2) + (advance_ == Op::IMul ? 1 : 0);
    initial_ = adds ? 0 : 1;
    if (random.chance(55))
      initial_ = wrapped(random.chance(65) ? random.below(adds ? 6 : 40) : random_integer(random, type_->width));
  }

  [[nodiscard]] int64_t wrapped(uint64_t bits) const {
    const unsigned spare = is_float() ? 0 : 64 - type_->width;
    return static_cast<int64_t>(bits << spare) >> spare;
  }

  [[nodiscard]] int64_t next(int64_t count) const {
    const auto bits = static_cast<uint64_t>(count);
    const auto step = static_cast<uint64_t>(step_);
    switch (advance_) {
      case Op::IAdd:
      case Op::FAdd: return wrapped(bits + step);
      case Op::ISub:
      case Op::FSub: return wrapped(bits - step);
      case Op::IMul: return wrapped(bits * step);
      case Op::FMul: return wrapped(bits * step) / 4;
      case Op::ShiftLeftLogical: return wrapped(bits << step);
      case Op::ShiftRightLogical: return wrapped((bits & ~uint64_t{0} >> (64 - type_->width)) >> step);
      default: return count >> step;
    }
  }

  [[nodiscard]] bool is_exact(int64_t count) const {
    if (!is_float()) return true;
    constexpr int64_t bound = int64_t{4} * stored_bound;
    return count >= -bound && count <= bound && (advance_ != Op::FMul || count * step_ % 4 == 0);
  }

  [[nodiscard]] bool goes_on(int64_t count) const {
    return (limit_first_ ? holds(limit_, count) : holds(count, limit_)) != stops_if_true_;
  }

  // Sign extension keeps the unsigned order.
  [[nodiscard]] bool holds(int64_t a, int64_t b) const {
    const bool is_below = static_cast<uint64_t>(a) < static_cast<uint64_t>(b);
    switch (comparison_) {
      case Op::IEqual: return a == b;
      case Op::INotEqual: return a != b;
      case Op::SLessThan: return a < b;
      case Op::SLessThanEqual: return a <= b;
      case Op::SGreaterThan: return a > b;
      case Op::SGreaterThanEqual: return a >= b;
      case Op::ULessThan: return is_below;
      case Op::ULessThanEqual: return is_below || a == b;
      case Op::UGreaterThan: return !is_below && a != b;
      default: return !is_below;
    }
  }

  TypeRef type_;
  Tested tested_;
  int64_t initial_ = 0;
  Op advance_ = Op::IAdd;
  int64_t step_ = 0;
  Op comparison_ = Op::SLessThan;
  int64_t limit_ = 0;
  bool limit_first_ = false;
  bool stops_if_true_ = false;
};

CounterPlan constant_counter(Body& body, Tested tested) {
  Random& random = body.random;
  const TypeRef type = random.pick(random.chance(18) ? body.palette.floats : body.palette.integers);
  const bool is_long = body.loop_depth == 0 && random.chance(12);
  const unsigned most_trips = is_long ? long_loop_trips : short_loop_trips;
  if (tested == Tested::NewAtBottom && random.chance(25)) tested = Tested::OldAtBottom;
  while (true) {
    const Count count(random, type, tested, most_trips);
    const auto seen = count.run(most_trips);
    // Most random tests fail at once.
    if (!seen || (seen->size() < 2 && random.chance(92))) continue;
    CounterPlan plan = count.plan(body.program);
    plan.depth = is_long ? 2 : 1;
    if (type->kind == Kind::Int && std::ranges::all_of(*seen, [](int64_t n) { return n >= 0 && n < 100; })) {
      plan.most = seen->empty() ? 0 : static_cast<unsigned>(std::ranges::max(*seen));
    }
    return plan;
  }
}

// Steps by one between a constant and a number that is computed, or that is the count of an outer loop.
CounterPlan variable_counter(Body& body, Tested tested, const SmallNumber& end) {
  Random& random = body.random;
  const auto number = [&](unsigned value) { return integer_constant(body.program, end.value.type, value); };
  CounterPlan plan{.initial = number(0), .step = number(1), .tested = tested, .limit = end.value, .most = end.most};
  plan.stops_if_true = random.chance(25);
  if (random.chance(25)) {
    std::swap(plan.initial, plan.limit);
    plan.advance = Op::ISub;
    // Signed, since a count down that is tested at the bottom can pass zero.
    plan.comparison = plan.stops_if_true ? Op::SLessThanEqual : Op::SGreaterThan;
    return plan;
  }
  if (random.chance(30)) {
    plan.initial = end.value;
    plan.limit = number(end.most + random.below(2));
  }
  plan.comparison = plan.stops_if_true ? Op::UGreaterThanEqual : random.pick({Op::SLessThan, Op::ULessThan});
  return plan;
}

}  // namespace

CounterPlan draw_counter(Body& body, bool tests_at_bottom) {
  const Tested tested = tests_at_bottom ? Tested::NewAtBottom : Tested::AtTop;
  if (body.counter && body.counter->most <= short_loop_trips && body.random.chance(50)) {
    return variable_counter(body, tested, *body.counter);
  }
  if (body.random.chance(70)) return constant_counter(body, tested);
  return variable_counter(body, tested, small_number(body, body.random.pick(body.palette.integers), 3));
}

Value test_some_count(Body& body, const CounterPlan& plan, const Value& count) {
  const TypeRef type = count.type;
  const unsigned number = body.random.below(plan.most.value_or(3) + 2);
  const Op op = body.random.pick({Op::IEqual, Op::IEqual, Op::SGreaterThan, Op::SGreaterThanEqual, Op::SLessThan});
  const TypeRef boolean = body.types.boolean();
  if (type->kind == Kind::Int) return compute(body, op, boolean, {count, integer_constant(body.program, type, number)});
  const Value constant = float_constant(body.program, type, 4 * static_cast<int>(number));
  return compute(body, float_comparison_op(body.random, op), boolean, {count, constant});
}

}  // namespace hone::generator
