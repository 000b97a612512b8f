// Ifs that can be flattened, merged or threaded, and discards.

#include "generator/constants.h"
#include "generator/edges.h"
#include "generator/expressions.h"
#include "generator/memory.h"
#include "generator/patterns/constructs.h"
#include "generator/patterns/patterns.h"
#include "generator/results.h"

namespace hone::generator {
namespace {

Writer some_work(Body& body) {
  return [&body] {
    if (body.random.chance(30)) interlude(body);
    if (body.random.chance(80)) leave_mark(body);
  };
}

void work_under(Body& body, const Value& test) {
  when(body, test, some_work(body), body.random.chance(50) ? some_work(body) : Writer());
}

Value lazy_condition(Body& body, unsigned depth) {
  if (depth == 0) return condition(body);
  const Value left = lazy_condition(body, body.random.below(depth));
  const Producer right = [&] {
    if (body.random.chance(15)) interlude(body);
    return lazy_condition(body, body.random.below(depth));
  };
  const bool is_or = body.random.chance(50);
  const Value skipped = body.random.chance(70) ? left : bool_constant(body.program, is_or != body.random.chance(15));
  if (!is_or) return choose(body, left, skipped, right);
  if (body.random.chance(50)) return choose(body, left, skipped, {}, right);
  return choose(body, compute(body, Op::LogicalNot, left.type, {left}), skipped, right);
}

Value flag_constant(Body& body, TypeRef type) {
  if (type->kind == Kind::Bool) return bool_constant(body.program, body.random.chance(50));
  return integer_constant(body.program, type, body.random.below(3));
}

Value set_flag(Body& body, TypeRef type) {
  const Producer arm = [&] {
    some_work(body)();
    if (body.random.chance(15)) return set_flag(body, type);
    return body.random.chance(85) ? flag_constant(body, type) : operand(body, type);
  };
  const Value test = condition(body);
  const Value initial = flag_constant(body, type);
  return choose(body, test, initial, arm, body.random.chance(50) ? arm : Producer());
}

// The same condition, or one that it decides in one arm or in both.
Value related_condition(Body& body, const Value& test) {
  switch (body.random.below(6)) {
    case 0: return compute(body, Op::LogicalNot, test.type, {test});
    case 1: return compute(body, Op::LogicalAnd, test.type, {test, condition(body)});
    case 2: return compute(body, Op::LogicalOr, test.type, {condition(body), test});
    default: return test;
  }
}

void demote(Body& body) {
  body.module.require(spv::Capability::DemoteToHelperInvocation,
                      body.profile.at_least(6) ? "" : "SPV_EXT_demote_to_helper_invocation");
  body.emit_effect(Op::DemoteToHelperInvocation, {});
}

void guarded_discard(Body& body, bool demotes) {
  const Writer discard = [&] {
    if (body.random.chance(15)) interlude(body);
    if (body.random.chance(35)) return guarded_discard(body, demotes);
    return demotes ? demote(body) : write_kill(body);
  };
  const Value test = condition(body);
  const Writer other = body.random.chance(15) ? some_work(body) : Writer();
  if (body.random.chance(80)) {
    when(body, test, discard, other);
  } else {
    when(body, test, other, discard);
  }
}

}  // namespace

// The same random numbers write the same code, or nearly, as what counts as used has changed.
bool repeat_in_both_arms(Body& body) {
  const TypeRef type = random_type(body);
  const Value test = condition(body);
  const Random replayed(body.random.bits());
  const bool is_same = body.random.chance(75);
  const Producer arm = [&] {
    if (body.random.chance(25)) store_something(body);
    const Override same_choices(body.random, is_same ? replayed : Random(body.random.bits()));
    if (body.random.chance(25)) update_something(body);
    const Value value = expression(body, type);
    return body.random.chance(50) ? value : updated(body, tame(body, value, stored_bound));
  };
  observe_value(body, choose(body, test, {0, type}, arm, arm));
  return true;
}

bool short_circuit(Body& body) {
  work_under(body, lazy_condition(body, body.random.between(1, 3)));
  return true;
}

bool set_and_test_flag(Body& body) {
  const TypeRef boolean = body.types.boolean();
  const Value flag = set_flag(body, body.random.chance(60) ? boolean : body.random.pick(body.palette.integers));
  if (body.random.chance(25)) interlude(body);
  if (flag.type == boolean) {
    work_under(body, related_condition(body, flag));
  } else {
    const Op op = integer_comparison_op(body.random);
    work_under(body, compute(body, op, boolean, {flag, flag_constant(body, flag.type)}));
  }
  if (body.random.chance(25)) observe_value(body, flag);
  return true;
}

bool test_again(Body& body) {
  const Value test = condition(body);
  const Writer arm = [&] {
    if (body.random.chance(35)) return work_under(body, related_condition(body, test));
    if (body.random.chance(25)) return observe_value(body, related_condition(body, test));
    return some_work(body)();
  };
  for (unsigned count = body.random.between(1, 3); count > 0; --count) {
    const Value again = related_condition(body, test);
    when(body, again, arm, body.random.chance(40) ? arm : Writer());
    if (body.random.chance(20)) interlude(body);
  }
  return true;
}

bool discard_conditionally(Body& body) {
  if (body.profile.stage != Stage::Fragment) return false;
  bool demotes = body.random.chance(40);
  do {
    guarded_discard(body, demotes || !body.exits.may_return);
    if (body.random.chance(25)) interlude(body);
    demotes = demotes != body.random.chance(20);
  } while (body.random.chance(45));
  return true;
}

}  // namespace hone::generator
