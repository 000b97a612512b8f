// Chooses where operands come from, and writes the expressions that work on any type.

#include "generator/expressions.h"

#include <algorithm>

#include "generator/constants.h"
#include "generator/memory.h"

namespace hone::generator {
namespace {

constexpr unsigned max_expression_depth = 3;

bool is_float_arithmetic(Op op) {
  switch (op) {
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::FDiv:
    case Op::FNegate:
    case Op::Dot:
    case Op::VectorTimesScalar:
    case Op::MatrixTimesVector: return true;
    default: return false;
  }
}

// Not the same as commuting: an optimizer has to tell `a - b` from `b - a`.
bool is_defined_when_swapped(Op op) {
  switch (op) {
    case Op::IAdd:
    case Op::ISub:
    case Op::IMul:
    case Op::BitwiseAnd:
    case Op::BitwiseXor:
    case Op::IEqual:
    case Op::ULessThan:
    case Op::SGreaterThan:
    case Op::LogicalOr:
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::FOrdLessThan: return true;
    default: return false;
  }
}

void decorate_precision(Body& body, const Value& result) {
  if (body.random.chance(body.profile.precise)) {
    body.module.decorate(result.id, spv::Decoration::NoContraction);
  } else if (result.type->scalar()->width == 32 && body.random.chance(body.profile.relaxed)) {
    body.module.decorate(result.id, spv::Decoration::RelaxedPrecision);
  }
}

Value selection(Body& body, TypeRef type) {
  const TypeRef boolean = body.types.boolean();
  const bool by_component = type->kind == Kind::Vector && (!body.profile.at_least(4) || body.random.chance(50));
  const Values operands{foldable_operand(body, by_component ? body.types.shaped(boolean, type) : boolean),
                        operand(body, type), operand(body, type)};
  const Range a = operands[1].range;
  const Range b = operands[2].range;
  return compute(body, Op::Select, type, operands, {std::max(a.bound, b.bound), a.whole && b.whole});
}

Value copy(Body& body, TypeRef type) {
  const Value source = operand(body, type);
  return compute(body, Op::CopyObject, type, {source}, source.range);
}

std::optional<Value> existing_value(Body& body, TypeRef type) {
  if (body.constants_only) return std::nullopt;
  const bool prefers_memory = body.random.chance(body.profile.through_memory);
  if (prefers_memory) {
    if (const auto loaded = load_of_type(body, type)) return loaded;
  }
  if (const auto found = find_value(body, [&](const Value& value) { return value.type == type; })) return found;
  return load_of_type(body, type);
}

Value choose_operand(Body& body, TypeRef type) {
  if (body.random.chance(body.constants_only ? 60 : 12)) return random_constant(body.program, type);
  const bool may_nest = body.expression_depth < max_expression_depth;
  if (!may_nest || body.random.chance(82)) {
    if (const auto found = existing_value(body, type)) return *found;
  }
  return may_nest ? expression(body, type) : random_constant(body.program, type);
}

}  // namespace

Value operand(Body& body, TypeRef type) {
  const Value value = choose_operand(body, type);
  mark_used(body.program, value.id);
  return value;
}

Value bounded_operand(Body& body, TypeRef type, unsigned bound) { return tame(body, operand(body, type), bound); }

Value foldable_operand(Body& body, TypeRef type) {
  const Override leaves(body.constants_only, body.constants_only || body.random.chance(body.profile.foldable));
  return operand(body, type);
}

Value expression(Body& body, TypeRef type) {
  const Override nested(body.expression_depth, body.expression_depth + 1);
  Random& random = body.random;
  if (random.chance(2)) return copy(body, type);
  if (random.chance(7) && (type->is_scalar_or_vector() || body.profile.at_least(4))) return selection(body, type);
  if (random.chance(10)) return extraction(body, type);
  if (type->kind == Kind::Matrix && random.chance(50)) return matrix_expression(body, type);
  if (!type->is_scalar_or_vector() || (type->kind == Kind::Vector && random.chance(45))) {
    return composite_expression(body, type);
  }
  switch (type->scalar()->kind) {
    case Kind::Bool: return bool_expression(body, type);
    case Kind::Int: return integer_expression(body, type);
    default: return float_expression(body, type);
  }
}

Value updated(Body& body, const Value& old) {
  const TypeRef type = old.type;
  if (!type->is_scalar_or_vector()) {
    const TypeRef part = random_part(body.random, type);
    const Words path = path_to(body.random, type, part);
    return compute(body, Op::CompositeInsert, type, {bounded_operand(body, part), old}, {}, path);
  }
  Op op = Op::LogicalNotEqual;
  if (type->contains(Kind::Int)) op = body.random.pick({Op::IAdd, Op::ISub, Op::BitwiseXor});
  if (type->contains(Kind::Float)) op = body.random.pick({Op::FAdd, Op::FSub});
  return tame(body, compute(body, op, type, {old, bounded_operand(body, type)}, {2 * stored_bound}), stored_bound);
}

Value condition(Body& body) {
  const TypeRef boolean = body.types.boolean();
  if (body.random.chance(35)) return foldable_operand(body, boolean);
  const Override leaves(body.constants_only, body.random.chance(body.profile.foldable));
  const Value test = expression(body, boolean);
  mark_used(body.program, test.id);
  return test;
}

SmallNumber small_number(Body& body, TypeRef type, unsigned mask) {
  return {
      compute(body, Op::BitwiseAnd, type, {foldable_operand(body, type), integer_constant(body.program, type, mask)}),
      mask};
}

Value dynamic_index(Body& body, unsigned count) {
  const bool by_counter = body.counter && body.random.chance(60);
  if (by_counter && body.counter->most < count) return body.counter->value;
  const TypeRef type =
      body.types.with_sign(by_counter ? body.counter->value.type : body.random.pick(body.palette.integers), false);
  const Value number =
      by_counter && body.counter->value.type == type ? body.counter->value : foldable_operand(body, type);
  const bool is_power_of_two = (count & (count - 1)) == 0;
  if (is_power_of_two) {
    return compute(body, Op::BitwiseAnd, type, {number, integer_constant(body.program, type, count - 1)});
  }
  return compute(body, Op::UMod, type, {number, integer_constant(body.program, type, count)});
}

Value compute(Body& body, Op op, TypeRef type, const Values& operands, Range range, const Words& literals) {
  Words words;
  for (const Value& value : operands) {
    words.push_back(value.id);
    mark_used(body.program, value.id);
  }
  append(words, literals);
  const Value result{body.emit(op, body.module.type_id(type), words), type, range};
  if (is_float_arithmetic(op)) decorate_precision(body, result);
  body.history.push_back({op, result, operands, literals});
  return define(body, result);
}

Value emit_value(Body& body, Op op, TypeRef type, const Words& operands) {
  return {body.emit(op, body.module.type_id(type), operands), type};
}

bool repeat_computation(Body& body) {
  const auto is_available = [&](const Value& value) {
    return value.is_constant || std::ranges::count(body.scope().values, value.id, &Value::id) != 0;
  };
  for (unsigned tries = body.history.empty() ? 0 : 8; tries > 0; --tries) {
    Computation earlier = body.random.pick(body.history);
    if (!std::ranges::all_of(earlier.operands, is_available)) continue;
    if (is_defined_when_swapped(earlier.op) && body.random.chance(35)) std::ranges::reverse(earlier.operands);
    compute(body, earlier.op, earlier.result.type, earlier.operands, earlier.result.range, earlier.literals);
    return true;
  }
  return false;
}

Value define(Body& body, const Value& value) { return body.scope().values.emplace_back(value); }

void mark_used(Program& program, Id id) {
  program.used.resize(program.module.bound());
  program.used[id] = true;
}

bool is_used(const Program& program, Id id) { return id < program.used.size() && program.used[id]; }

TypeRef random_type(Body& body) { return body.random.pick(body.palette.all); }

}  // namespace hone::generator
