// Patterns of plain values: dense expressions, and values that travel through phis.

#include <algorithm>

#include "generator/constants.h"
#include "generator/expressions.h"
#include "generator/patterns/constructs.h"
#include "generator/patterns/patterns.h"
#include "generator/results.h"

namespace hone::generator {
namespace {

// Constants that cancel or complete each other, and a neutral one.
Values related_constants(Body& body, TypeRef type) {
  Random& random = body.random;
  if (type->scalar()->kind == Kind::Float) {
    return {float_constant(body.program, type, random.pick({0, 4, 4, -4})),
            float_constant(body.program, type, random.pick({2, 8, -8, 16}))};
  }
  if (type->scalar()->kind == Kind::Bool) return {};
  const uint64_t bits = random_integer(random, type->scalar()->width);
  return {integer_constant(body.program, type, bits),
          integer_constant(body.program, type,
                           random.pick({~bits, 0 - bits, bits - 1, uint64_t{0}, uint64_t{1}, ~uint64_t{0}}))};
}

Value some_part(Body& body, const Value& composite, TypeRef type) {
  return compute(body, Op::CompositeExtract, type, {composite}, {}, path_to(body.random, composite.type, type));
}

// Parts move to other places, so whether one is needed may take several trips around a loop to find out.
Value move_parts(Body& body, const Value& source) {
  Value composite = source;
  do {
    const TypeRef type = random_part(body.random, source.type);
    Value part = body.random.chance(35) ? bounded_operand(body, type)
                                        : some_part(body, body.random.pick({source, composite}), type);
    if (body.random.chance(40)) part = updated(body, part);
    composite =
        compute(body, Op::CompositeInsert, source.type, {part, composite}, {}, path_to(body.random, source.type, type));
  } while (body.random.chance(55));
  return composite;
}

Value move_parts_somewhere(Body& body, const Value& composite) {
  const Producer move = [&] { return move_parts(body, composite); };
  if (body.random.chance(40)) return move();
  const Value test = condition(body);
  return choose(body, test, composite, move, body.random.chance(50) ? move : Producer());
}

}  // namespace

// With so little to choose from, operands recur, as the left sides of algebraic rules need them to.
bool combine_few_values(Body& body) {
  Random& random = body.random;
  TypeRef type = random_type(body);
  while (!type->is_scalar_or_vector()) type = random.pick(type->parts);
  Values few = related_constants(body, type);
  for (unsigned count = random.between(1, 2); count > 0; --count) few.push_back(operand(body, type));
  Value result;
  {
    const Override narrow(body.scope(), Scope{few, {}});
    for (unsigned count = random.between(2, 6); count > 0; --count) result = expression(body, type);
    if (random.chance(30)) result = expression(body, body.types.shaped(body.types.boolean(), type));
  }
  observe_value(body, define(body, result));
  return true;
}

bool carry_composite(Body& body) {
  Value composite = bounded_operand(body, draw_nested_type(body));
  if (body.random.chance(50)) composite = move_parts_somewhere(body, composite);
  if (body.random.chance(75)) {
    composite = repeat(body, {composite}, [&](const Value&, const Values& carried) {
      return Values{move_parts_somewhere(body, carried[0])};
    })[0];
  }
  if (body.random.chance(30)) composite = move_parts_somewhere(body, composite);
  do observe_value(body, some_part(body, composite, random_part(body.random, composite.type)));
  while (body.random.chance(30));
  return true;
}

// The swap problem, and with a test at the bottom the lost copy: a phi is read after its next value is made.
bool rotate_in_loop(Body& body) {
  const TypeRef type = body.random.chance(60) ? body.types.u32() : random_type(body);
  Values initial;
  for (unsigned count = body.random.between(1, 4); count > 0; --count) initial.push_back(bounded_operand(body, type));
  const Values phis = repeat(body, initial, [&](const Value&, const Values& carried) {
    Values next = carried;
    std::rotate(next.begin(), next.begin() + 1, next.end());
    for (Value& value : next) {
      if (body.random.chance(15)) value = body.random.pick(carried);
      if (next.size() == 1 || body.random.chance(25)) value = updated(body, value);
    }
    if (body.random.chance(40)) observe_value(body, body.random.pick(carried));
    return next;
  });
  for (const Value& phi : phis) {
    if (body.random.chance(75)) observe_value(body, phi);
  }
  return true;
}

// The value could be computed later, unless it is a load and the interlude stores.
bool use_in_one_arm(Body& body) {
  const Value value = expression(body, random_type(body));
  mark_used(body.program, value.id);
  if (body.random.chance(60)) interlude(body);
  when(body, condition(body), [&] { somewhere(body, [&] { observe_value(body, value); }); });
  return true;
}

}  // namespace hone::generator
