// The table of statements. A new kind of statement is a function and a row here.

#include "generator/statements.h"

#include "generator/edges.h"
#include "generator/expressions.h"
#include "generator/memory.h"
#include "generator/patterns/patterns.h"
#include "generator/results.h"

namespace hone::generator {
namespace {

constexpr unsigned max_construct_depth = 5;

bool compute_something(Body& body) {
  const Override leaves(body.constants_only, body.random.chance(body.profile.foldable));
  expression(body, random_type(body));
  return true;
}

bool declare_something(Body& body) {
  declare_variable(body, random_type(body));
  return true;
}

bool observe_something(Body& body) {
  if (body.quiet) return false;
  if (body.random.chance(body.profile.through_memory)) load_something(body);
  observe(body);
  return true;
}

bool take_derivative(Body& body) {
  if (body.profile.stage != Stage::Fragment || !body.is_uniform()) return false;
  const Op op = body.random.pick({Op::DPdx, Op::DPdy, Op::Fwidth});
  const Value source = bounded_operand(body, body.types.f32());
  // Not through `compute`, whose instructions may be repeated under a branch.
  define(body, {body.emit(op, body.module.type_id(source.type), {source.id}), source.type, {4 * stored_bound}});
  return true;
}

bool split_block(Body& body) {
  Target next = body.new_target();
  branch(body, next);
  enter(body, next);
  return true;
}

template <bool (*Write)(Body&)>
bool small(Body& body, unsigned /*budget*/) {
  return Write(body);
}

// A pattern is long, and holds other statements only with a budget too small for a second pattern.
template <bool (*Write)(Body&)>
bool pattern(Body& body, unsigned budget) {
  return budget >= least_pattern_budget && Write(body);
}

enum class Flow : uint8_t { Straight, Branches, Nests, Repeats };

struct Statement {
  bool (*write)(Body&, unsigned budget);
  unsigned weight;
  Flow flow = Flow::Straight;
};

constexpr Statement table[] = {
    {small<compute_something>, 20},
    {small<observe_something>, 6},
    {small<repeat_computation>, 8},
    {small<declare_something>, 8},
    {small<load_something>, 7},
    {small<store_something>, 12},
    {small<update_something>, 8},
    {small<copy_memory>, 3},
    {small<store_through_modf>, 1},
    {small<update_atomically>, 1},
    {small<exchange_in_workgroup>, 15},
    {small<take_derivative>, 20},
    {write_call, 14},
    {small<split_block>, 2, Flow::Branches},
    {small<exit_conditionally>, 6, Flow::Branches},
    {write_if, 18, Flow::Nests},
    {write_switch, 6, Flow::Nests},
    {write_loop, 16, Flow::Repeats},
    {small<combine_few_values>, 10},
    {pattern<work_on_arrays>, 12, Flow::Nests},
    {pattern<look_up_in_table>, 3, Flow::Nests},
    {pattern<read_through_copy>, 8, Flow::Nests},
    {pattern<access_repeatedly>, 6, Flow::Nests},
    {pattern<carry_composite>, 4, Flow::Repeats},
    {pattern<rotate_in_loop>, 2, Flow::Repeats},
    {pattern<work_in_loop>, 3, Flow::Repeats},
    {pattern<use_in_one_arm>, 1, Flow::Nests},
    {pattern<repeat_in_both_arms>, 3, Flow::Nests},
    {pattern<short_circuit>, 3, Flow::Nests},
    {pattern<set_and_test_flag>, 3, Flow::Nests},
    {pattern<test_again>, 3, Flow::Nests},
    {pattern<discard_conditionally>, 16, Flow::Nests},
    {pattern<guard_hazard>, 2, Flow::Nests},
    {pattern<probe_range>, 4, Flow::Nests},
};

bool fits(const Body& body, Flow flow) {
  if (flow == Flow::Straight) return true;
  if (flow == Flow::Repeats && body.loop_depth >= max_loop_depth) return false;
  return !body.straight && (flow == Flow::Branches || body.construct_depth < max_construct_depth);
}

void mark_line(Body& body) {
  if (body.random.chance(10)) {
    body.emit_effect(Op::NoLine, {});
  } else {
    body.emit_effect(Op::Line, {body.program.globals.source_file, body.random.between(1, 99), 0});
  }
}

void statement(Body& body, unsigned budget) {
  if (body.profile.debug_info && body.random.chance(60)) mark_line(body);
  while (true) {
    const Statement& chosen = table[body.random.weighted(body.program.statement_weights)];
    if (fits(body, chosen.flow) && chosen.write(body, budget)) return;
  }
}

}  // namespace

std::vector<unsigned> draw_statement_weights(Random& random) {
  std::vector<unsigned> weights;
  for (const Statement& row : table) weights.push_back(row.weight * random.pick({0U, 1U, 2U, 2U, 2U, 2U, 6U}));
  weights[0] += 1;  // One statement that fits everywhere has to remain.
  return weights;
}

void statements(Body& body, unsigned budget) {
  const Id end = body.module.bound() + budget;
  while (body.is_open() && body.module.bound() < end) {
    const bool reachable = body.cursor().reachable;
    statement(body, reachable ? end - body.module.bound() : 4);
    if (!reachable) break;
  }
}

void nested_statements(Body& body, unsigned budget, unsigned exit_percent) {
  const Override nested(body.construct_depth, body.construct_depth + 1);
  const Override quiet(body.quiet, body.quiet || body.random.chance(12));
  if (body.random.chance(88)) {
    statements(body, budget);
    if (body.is_open() && !body.quiet && body.random.chance(45)) observe(body);
  }
  if (body.is_open() && body.random.chance(exit_percent)) take_exit(body);
}

}  // namespace hone::generator
