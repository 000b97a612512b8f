// Values of a wanted type. Every one is defined for all inputs, and none of these functions leaves the current block.
#pragma once

#include <optional>

#include "generator/program.h"

namespace hone::generator {

/// A value from the scope, a constant, a load or a new expression.
Value operand(Body& body, TypeRef type);
/// The same, with no float above `bound`. The default suits whatever outlives the expression.
Value bounded_operand(Body& body, TypeRef type, unsigned bound = stored_bound);
/// An operand that is at times made of constants alone, for a condition or a selector.
Value foldable_operand(Body& body, TypeRef type);
/// A value that a new instruction computes.
Value expression(Body& body, TypeRef type);
/// A storable value of the same type that depends on `old`.
Value updated(Body& body, const Value& old);
Value condition(Body& body);
/// An operand masked with `mask`.
SmallNumber small_number(Body& body, TypeRef type, unsigned mask);
/// An integer below `count` that is not a plain constant.
Value dynamic_index(Body& body, unsigned count);

/// Writes an instruction without side effects, and adds its result to the scope.
Value compute(Body& body, Op op, TypeRef type, const Values& operands, Range range = {}, const Words& literals = {});
/// Writes an instruction that is never repeated, and whose result stays out of the scope.
Value emit_value(Body& body, Op op, TypeRef type, const Words& operands);
/// Writes an earlier computation of the function again, whether or not that one dominates.
bool repeat_computation(Body& body);

Value define(Body& body, const Value& value);
void mark_used(Program& program, Id id);
bool is_used(const Program& program, Id id);
TypeRef random_type(Body& body);

/// One of the scope's values that `accepts`, with a liking for the recent and the unused.
template <class Predicate>
std::optional<Value> find_value(Body& body, Predicate accepts) {
  Values found;
  for (const Value& value : body.scope().values) {
    if (accepts(value)) found.push_back(value);
  }
  if (found.empty() || body.constants_only) return std::nullopt;
  Value value = found[body.random.recent(found.size())];
  if (is_used(body.program, value.id)) value = body.random.pick(found);
  mark_used(body.program, value.id);
  return value;
}

// The expressions of each kind of type. The first three take scalars and vectors.
Value integer_expression(Body& body, TypeRef type);
Value bool_expression(Body& body, TypeRef type);
Value float_expression(Body& body, TypeRef type);
Value matrix_expression(Body& body, TypeRef type);
/// Builds or changes a vector, a matrix, an array or a struct.
Value composite_expression(Body& body, TypeRef type);
/// A part of some composite.
Value extraction(Body& body, TypeRef type);

Op integer_comparison_op(Random& random);
/// What compares floats as a signed comparison or a test of equality compares integers.
Op float_comparison_op(Random& random, Op of_integers);

/// `type`, or at times the one with the other signedness.
TypeRef any_sign(Body& body, TypeRef type);
/// A float that is an exact integer.
Value whole_operand(Body& body, TypeRef type);
/// Brings the floats of a scalar, a vector or a matrix within `bound`.
Value tame(Body& body, const Value& value, unsigned bound);

/// Indices that lead from a composite to a part of type `to`, which it contains.
Words path_to(Random& random, TypeRef from, TypeRef to);
TypeRef type_at(TypeRef type, const Words& path);
/// The type of a part some levels down. It is `type` itself only if that is a scalar.
TypeRef random_part(Random& random, TypeRef type);

}  // namespace hone::generator
