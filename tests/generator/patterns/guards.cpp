// Code that is defined, or can be simplified, only because of a test before it.

#include "generator/constants.h"
#include "generator/expressions.h"
#include "generator/memory.h"
#include "generator/patterns/constructs.h"
#include "generator/patterns/patterns.h"
#include "generator/results.h"

namespace hone::generator {
namespace {

Value compare_with(Body& body, Op op, const Value& number, uint64_t bits) {
  return compute(body, op, body.types.boolean(), {number, integer_constant(body.program, number.type, bits)});
}

/// An instruction whose behaviour is undefined unless `is_safe` holds. Its operands are already written.
struct Hazard {
  Value is_safe;
  Producer write;
};

Producer division_by(Body& body, const Value& divisor) {
  const Op op = body.random.pick({Op::UDiv, Op::UMod, Op::SDiv});
  const Value dividend = operand(body, divisor.type);
  return [=, &body] { return emit_value(body, op, divisor.type, {dividend.id, divisor.id}); };
}

Hazard draw_hazard(Body& body) {
  const TypeRef u32 = body.types.u32();
  const bool by_counter = body.counter && body.counter->value.type == u32 && body.random.chance(60);
  const Value number = by_counter ? body.counter->value : small_number(body, u32, 3).value;
  const unsigned length = body.random.between(2, 3);
  switch (body.random.below(5)) {
    case 0: {
      const Place array = declare_variable(body, body.types.array(u32, length));
      return {compare_with(body, Op::ULessThan, number, length),
              [=, &body] { return load_raw(body, chain(body, array, u32, {number.id})); }};
    }
    case 1: {
      const Value vector = operand(body, body.types.vector(u32, length));
      return {compare_with(body, Op::ULessThan, number, length),
              [=, &body] { return emit_value(body, Op::VectorExtractDynamic, u32, {vector.id, number.id}); }};
    }
    case 2: {
      const Value less = emit_value(body, Op::ISub, u32, {number.id, integer_constant(body.program, u32, 2).id});
      const Value real = emit_value(body, Op::ConvertSToF, body.types.f32(), {less.id});
      return {compare_with(body, Op::UGreaterThan, number, 1),
              [=, &body] { return emit_value(body, Op::ConvertFToU, u32, {real.id}); }};
    }
    default:
      return {compare_with(body, body.random.pick({Op::INotEqual, Op::UGreaterThan}), number, 0),
              division_by(body, number)};
  }
}

void write_guarded(Body& body, const Hazard& hazard) {
  const Value fallback = operand(body, body.types.u32());
  observe_value(body, choose(body, hazard.is_safe, fallback, hazard.write));
}

// Compares a number with constants near one landmark, and computes what those comparisons decide or nearly decide.
class RangeProbe {
 public:
  explicit RangeProbe(Body& body) : body_(body) {}

  void write(unsigned depth) {
    const Writer arm = [&] { depth > 0 && random_.chance(30) ? write(depth - 1) : observe_value(body_, probe()); };
    Value test = comparison();
    if (random_.chance(25)) {
      const Op op = random_.pick({Op::LogicalAnd, Op::LogicalOr});
      test = compute(body_, op, test.type, {test, comparison()});
    }
    when(body_, test, arm, random_.chance(60) ? arm : Writer());
    if (random_.chance(40)) arm();
  }

 private:
  [[nodiscard]] bool is_float() const { return number_.type->kind == Kind::Float; }

  Value draw_number() {
    if (body_.counter && random_.chance(50)) return body_.counter->value;
    if (body_.local_index != 0 && random_.chance(30)) return {body_.local_index, body_.types.u32()};
    if (random_.chance(20)) return whole_operand(body_, random_.pick(body_.palette.floats));
    const TypeRef type = random_.pick(body_.palette.integers);
    if (random_.chance(35)) return expression(body_, type);
    const Value small = small_number(body_, type, 7).value;
    return random_.chance(50) ? small
                              : compute(body_, Op::ISub, type, {small, integer_constant(body_.program, type, 3)});
  }

  Value near_landmark() {
    const int near = landmark_ + random_.pick({0, 0, 0, 1, -1});
    if (is_float()) return float_constant(body_.program, number_.type, 4 * near);
    return integer_constant(body_.program, number_.type, static_cast<uint64_t>(int64_t{near}));
  }

  // The number, or one that follows from it and may wrap around.
  Value subject() {
    if (is_float() || random_.chance(75)) return number_;
    const Op op = random_.pick({Op::IAdd, Op::ISub, Op::IMul});
    return compute(body_, op, number_.type, {number_, near_landmark()});
  }

  Value comparison() {
    Op op = integer_comparison_op(random_);
    if (is_float()) op = float_comparison_op(random_, op);
    Values operands{subject(), near_landmark()};
    if (random_.chance(20)) std::swap(operands[0], operands[1]);
    return compute(body_, op, body_.types.boolean(), operands);
  }

  Value probe() {
    if (random_.chance(45)) return comparison();
    const TypeRef type = number_.type;
    if (random_.chance(25)) {
      const Op op = is_float() ? random_.pick({Op::GlslFAbs, Op::GlslFSign, Op::GlslFloor})
                               : random_.pick({Op::GlslSAbs, Op::GlslSSign});
      return compute(body_, op, type, {subject()}, {computed_bound});
    }
    if (is_float()) {
      const Op op = random_.pick({Op::GlslFMin, Op::GlslFMax});
      return compute(body_, op, type, {number_, near_landmark()}, {computed_bound});
    }
    if (random_.chance(40)) {
      const Op op = random_.pick({type->is_signed ? Op::SDiv : Op::UMod, Op::ShiftRightArithmetic, Op::BitwiseAnd});
      return compute(body_, op, type,
                     {subject(), integer_constant(body_.program, type, random_.pick({1U, 2U, 3U, 4U, 7U}))});
    }
    const Op op = random_.pick({Op::GlslUMin, Op::GlslUMax, Op::GlslSMin, Op::GlslSMax});
    return compute(body_, op, type, {subject(), near_landmark()});
  }

  Body& body_;
  Random& random_ = body_.random;
  Value number_ = draw_number();
  int landmark_ = random_.pick({0, 0, 1, 2, 3, 4, 7, -1});
};

}  // namespace

bool guard_hazard(Body& body) {
  write_guarded(body, draw_hazard(body));
  return true;
}

// The loop's count is in no scope, so most of what it computes is invariant.
bool work_in_loop(Body& body) {
  if (body.random.chance(25)) {
    // The loop's own test is the guard.
    const SmallNumber trips = small_number(body, body.types.u32(), 3);
    const Producer divide = division_by(body, trips.value);
    repeat(body, trips, LoopTest::Top, {}, [&](const Value&, const Values&) {
      observe_value(body, divide());
      return Values{};
    });
    return true;
  }
  with_local_results(body, [&] {
    std::optional<Hazard> hazard;
    if (body.random.chance(40)) hazard = draw_hazard(body);
    repeat(body, {}, [&](const Value&, const Values&) {
      if (hazard) write_guarded(body, *hazard);
      do somewhere(body, [&] { observe_value(body, expression(body, random_type(body))); });
      while (body.random.chance(35));
      if (body.random.chance(40)) update_something(body);
      return Values{};
    });
  });
  return true;
}

bool probe_range(Body& body) {
  RangeProbe(body).write(2);
  return true;
}

}  // namespace hone::generator
