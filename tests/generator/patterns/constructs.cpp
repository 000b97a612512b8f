#include "generator/patterns/constructs.h"

#include <algorithm>

#include "generator/constants.h"
#include "generator/edges.h"
#include "generator/expressions.h"
#include "generator/memory.h"
#include "generator/results.h"
#include "generator/statements.h"

namespace hone::generator {
namespace {

void write_dictated_arm(Body& body, Target& arm, Target& merge, const Writer& write) {
  if (!write) return;
  const Override nested(body.construct_depth, body.construct_depth + 1);
  const Override no_selection(body.exits.selection_merge, static_cast<Target*>(nullptr));
  enter_plainly(body, arm);
  write();
  if (body.is_open()) branch(body, merge);
}

TypeRef draw_scalar_or_vector(Body& body) {
  TypeRef type = random_type(body);
  while (!type->is_scalar_or_vector()) type = body.random.pick(type->parts);
  return type->is_scalar() && body.random.chance(30) ? body.types.vector(type, body.random.between(2, 4)) : type;
}

}  // namespace

void when(Body& body, const Value& test, const Writer& then, const Writer& otherwise) {
  Target merge = body.new_target();
  Target first = body.new_target();
  Target second = body.new_target();
  declare_selection(body, merge);
  branch_if(body, test, then ? first : merge, otherwise ? second : merge);
  write_dictated_arm(body, first, merge, then);
  write_dictated_arm(body, second, merge, otherwise);
  (body.random.chance(25) ? enter : enter_plainly)(body, merge);
}

Value choose(Body& body, const Value& test, const Value& fallback, const Producer& then, const Producer& otherwise) {
  std::optional<Place> variable;
  if (body.random.chance(body.profile.through_memory)) variable = new_variable(body, fallback.type);
  Words incoming;
  const auto yield = [&](const Value& value) {
    const Value bounded = tame(body, value, stored_bound);
    mark_used(body.program, bounded.id);
    if (variable) store(body, *variable, bounded);
    append(incoming, {bounded.id, body.label(body.cursor())});
  };
  const auto arm = [&](const Producer& produce) { return produce ? Writer([&] { yield(produce()); }) : Writer(); };
  if (!then || !otherwise) yield(fallback);
  when(body, test, arm(then), arm(otherwise));
  if (variable) return load(body, *variable);
  const Value phi{body.module.new_id(), fallback.type};
  body.add_phi(body.cursor().block, phi, incoming);
  return define(body, phi);
}

Values repeat(Body& body, const SmallNumber& trips, LoopTest test, const Values& initial, const Trip& trip) {
  const TypeRef u32 = body.types.u32();
  Target header = body.new_target();
  Target first = body.new_target();
  Target latch = body.new_target();
  Target merge = body.new_target();
  const auto test_count = [&](const Value& count, Target& go_on) {
    branch_if(body, emit_value(body, Op::ULessThan, body.types.boolean(), {count.id, trips.value.id}), go_on, merge);
  };

  const Id preheader = body.label(body.cursor());
  branch(body, header);
  enter_plainly(body, header);
  const size_t header_block = body.cursor().block;
  const Value count{body.module.new_id(), u32};
  Values phis;
  for (const Value& value : initial) phis.push_back({body.module.new_id(), value.type});
  declare_loop(body, merge, latch.label);
  if (test == LoopTest::Top) {
    test_count(count, first);
  } else {
    branch(body, first);
  }

  Values next;
  write_dictated_arm(body, first, latch, [&] {
    const Override deeper(body.loop_depth, body.loop_depth + 1);
    const Override inside(body.exits, Exits{.may_return = body.exits.may_return});
    const Override known(body.counter, std::optional(SmallNumber{count, std::max(trips.most, 1U) - 1}));
    body.deepest_loop = std::max(body.deepest_loop, body.loop_depth);
    next = trip(count, phis);
  });

  enter_plainly(body, latch);
  const Value stepped = emit_value(body, Op::IAdd, u32, {count.id, integer_constant(body.program, u32, 1).id});
  body.add_phi(header_block, count, {integer_constant(body.program, u32, 0).id, preheader, stepped.id, latch.label});
  for (size_t i = 0; i < phis.size(); ++i) {
    body.add_phi(header_block, phis[i], {initial[i].id, preheader, next[i].id, latch.label});
    mark_used(body.program, next[i].id);
  }
  if (test == LoopTest::Top) {
    branch(body, header);
  } else {
    test_count(stepped, header);
  }
  enter_plainly(body, merge);
  return phis;
}

Values repeat(Body& body, const Values& initial, const Trip& trip) {
  const SmallNumber trips =
      body.random.chance(35) ? constant_trips(body, body.random.below(5)) : small_number(body, body.types.u32(), 3);
  return repeat(body, trips, body.random.pick({LoopTest::Top, LoopTest::Bottom}), initial, trip);
}

SmallNumber constant_trips(Body& body, unsigned trips) {
  return {integer_constant(body.program, body.types.u32(), trips), trips};
}

void somewhere(Body& body, const Writer& write) {
  if (body.random.chance(75)) {
    write();
  } else if (body.loop_depth >= max_loop_depth || body.random.chance(60)) {
    when(body, condition(body), write);
  } else {
    repeat(body, {}, [&](const Value&, const Values&) {
      write();
      return Values{};
    });
  }
}

void interlude(Body& body) {
  if (body.random.chance(15)) {
    when(body, condition(body), [&] { take_exit(body); });
    return;
  }
  const Override no_exits(body.exits, Exits{.may_return = false});
  statements(body, 2);
}

void leave_mark(Body& body) {
  observe_value(body, integer_constant(body.program, body.types.u32(), body.random.between(1, 11)));
}

TypeRef draw_nested_type(Body& body, unsigned least_levels) {
  Random& random = body.random;
  TypeRef type = draw_scalar_or_vector(body);
  for (unsigned levels = random.between(std::max(least_levels, type->is_scalar() ? 1U : 0U), 3);
       levels > 0 && type->scalar_count() <= 12; --levels) {
    if (random.chance(70)) {
      type = body.types.array(type, type->scalar_count() > 4 ? 2 : random.pick({1U, 2U, 2U, 3U, 4U, 5U}));
      continue;
    }
    std::vector<TypeRef> members{draw_scalar_or_vector(body), type};
    if (random.chance(50)) std::ranges::reverse(members);
    type = body.types.structure(members);
  }
  return type;
}

}  // namespace hone::generator
