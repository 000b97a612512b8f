// Expressions of floats. Each value carries a bound on its magnitude, so none overflows, and only exact integers reach
// an operation with a jump in it. Rounding therefore moves a result a little, and never changes the path taken.

#include <algorithm>

#include "generator/constants.h"
#include "generator/expressions.h"

namespace hone::generator {
namespace {

// Four products of two such numbers add up to `computed_bound`.
constexpr unsigned dot_factor_bound = 16;

Value whole_constant(Body& body, TypeRef type, int number) { return float_constant(body.program, type, 4 * number); }

Value float_from_integer(Body& body, TypeRef type) {
  const TypeRef source = body.types.shaped(body.random.pick(body.palette.integers), type);
  const Value low_bits =
      compute(body, Op::BitwiseAnd, source, {operand(body, source), integer_constant(body.program, source, 7)});
  if (body.random.chance(50)) return compute(body, Op::ConvertUToF, type, {low_bits}, {7, true});
  const Value centered = compute(body, Op::ISub, source, {low_bits, integer_constant(body.program, source, 4)});
  return compute(body, Op::ConvertSToF, type, {centered}, {4, true});
}

Value combine(Body& body, Op op, const Value& first, const Value& second) {
  const unsigned limit = op == Op::FMul ? stored_bound : computed_bound / 2;
  const Values operands{tame(body, first, limit), tame(body, second, limit)};
  const Range a = operands[0].range;
  const Range b = operands[1].range;
  Range range{std::max(a.bound, b.bound), a.whole && b.whole};
  if (op == Op::FAdd || op == Op::FSub) range.bound = a.bound + b.bound;
  if (op == Op::FMul) range.bound = a.bound * b.bound;
  return compute(body, op, first.type, operands, range);
}

Op binary_op(Random& random) {
  return random.pick({Op::FAdd, Op::FAdd, Op::FAdd, Op::FSub, Op::FSub, Op::FMul, Op::FMul, Op::FMul, Op::GlslFMin,
                      Op::GlslFMax, Op::GlslNMin, Op::GlslNMax});
}

Value float_arithmetic(Body& body, TypeRef type) {
  const Op op = binary_op(body.random);
  const Value first = operand(body, type);
  if (body.random.chance(5)) return combine(body, op, first, first);
  return combine(body, op, first, body.random.chance(20) ? random_constant(body.program, type) : operand(body, type));
}

Value float_unary(Body& body, TypeRef type) {
  const Op op = body.random.pick({Op::FNegate, Op::FNegate, Op::GlslFAbs});
  const Value source = operand(body, type);
  return compute(body, op, type, {source}, source.range);
}

Value at_least_one(Body& body, TypeRef type) {
  const Value source = operand(body, type);
  const Value magnitude = compute(body, Op::GlslFAbs, type, {source}, source.range);
  return combine(body, Op::FAdd, magnitude, whole_constant(body, type, 1));
}

Value float_division(Body& body, TypeRef type) {
  const Values operands{operand(body, type), body.random.chance(50)
                                                 ? whole_constant(body, type, body.random.pick({1, -1, 2, 3, -4, 7}))
                                                 : at_least_one(body, type)};
  return compute(body, Op::FDiv, type, operands, {operands[0].range.bound});
}

Value float_library_call(Body& body, TypeRef type) {
  // The transcendental functions have no 64-bit form.
  const bool is_double = type->scalar()->width == 64;
  const Op op = is_double || body.random.chance(60)
                    ? body.random.pick({Op::GlslSqrt, Op::GlslInverseSqrt, Op::GlslFma, Op::GlslFMix})
                    : body.random.pick({Op::GlslSin, Op::GlslCos, Op::GlslExp2, Op::GlslLog2});
  if (op == Op::GlslSqrt || op == Op::GlslInverseSqrt || op == Op::GlslLog2) {
    return compute(body, op, type, {at_least_one(body, type)});
  }
  if (op != Op::GlslFma && op != Op::GlslFMix) return compute(body, op, type, {bounded_operand(body, type, 3)}, {8});
  const auto factor = [&] { return bounded_operand(body, type, dot_factor_bound); };
  return compute(body, op, type, {factor(), factor(), factor()}, {computed_bound});
}

Value rounding(Body& body, TypeRef type) {
  const Op op = body.random.pick({Op::GlslFloor, Op::GlslCeil, Op::GlslTrunc, Op::GlslRoundEven, Op::GlslFSign});
  const Value number = whole_operand(body, type);
  const Value quarter = float_constant(body.program, type, 1);
  const Value fraction = compute(body, Op::FMul, type, {number, quarter}, {number.range.bound});
  return compute(body, op, type, {fraction}, {number.range.bound, true});
}

// Powers, roots and logarithms of a number from 1 to 4.
Value exponential(Body& body, TypeRef type) {
  if (type->scalar()->width == 64) return float_library_call(body, type);
  const Value base = tame(body, at_least_one(body, type), 4);
  const Op op = body.random.pick({Op::GlslPow, Op::GlslPow, Op::GlslExp, Op::GlslExp2, Op::GlslLog, Op::GlslSqrt});
  if (op != Op::GlslPow) return compute(body, op, type, {base}, {64});
  const int quarters = body.random.pick({0, 2, 4, 8, 12, 16, -2, -4, 5});
  return compute(body, op, type, {base, float_constant(body.program, type, quarters)}, {256});
}

Value saturation(Body& body, TypeRef type) {
  const Op op = body.random.pick({Op::GlslFClamp, Op::GlslFClamp, Op::GlslNClamp, Op::GlslSmoothStep, Op::GlslStep});
  if (op == Op::GlslStep)
    return compute(body, op, type, {whole_operand(body, type), whole_operand(body, type)}, {1, true});
  Values operands{operand(body, type), whole_constant(body, type, 0), whole_constant(body, type, 1)};
  if (op == Op::GlslSmoothStep) std::rotate(operands.begin(), operands.begin() + 1, operands.end());
  return compute(body, op, type, operands, {1});
}

Value float_conversion(Body& body, TypeRef type) {
  const TypeRef other = body.types.shaped(body.random.pick(body.palette.floats), type);
  if (other == type) return float_from_integer(body, type);
  const Value source = operand(body, other);
  return compute(body, Op::FConvert, type, {source}, source.range);
}

Value product(Body& body, Op op, TypeRef type, TypeRef left, TypeRef right) {
  return compute(body, op, type,
                 {bounded_operand(body, left, dot_factor_bound), bounded_operand(body, right, dot_factor_bound)},
                 {computed_bound});
}

Value linear_algebra(Body& body, TypeRef type) {
  TypeTable& types = body.types;
  if (type->is_scalar()) {
    const TypeRef vector = types.vector(type, body.random.between(2, 4));
    return product(body, Op::Dot, type, vector, vector);
  }
  for (const TypeRef matrix : body.palette.all) {
    if (matrix->kind != Kind::Matrix || matrix->scalar() != type->scalar()) continue;
    const TypeRef column = matrix->parts[0];
    const TypeRef row = types.vector(type->scalar(), matrix->count());
    if (type == column && body.random.chance(60)) return product(body, Op::MatrixTimesVector, type, matrix, row);
    if (type == row) return product(body, Op::VectorTimesMatrix, type, column, matrix);
  }
  return product(body, Op::VectorTimesScalar, type, type, type->scalar());
}

}  // namespace

Value tame(Body& body, const Value& value, unsigned bound) {
  const TypeRef type = value.type;
  if (value.range.bound <= bound || !type->contains(Kind::Float)) return value;
  if (type->kind == Kind::Matrix) {
    const Value quarter = float_constant(body.program, type->scalar(), 1);
    const Range range{(value.range.bound + 3) / 4};
    return tame(body, compute(body, Op::MatrixTimesScalar, type, {value, quarter}, range), bound);
  }
  const auto limit = static_cast<int>(bound);
  return compute(body, Op::GlslFClamp, type,
                 {value, whole_constant(body, type, -limit), whole_constant(body, type, limit)},
                 {bound, value.range.whole});
}

Value whole_operand(Body& body, TypeRef type) {
  if (body.random.chance(25)) return whole_constant(body, type, static_cast<int>(body.random.below(9)) - 4);
  const auto found = find_value(body, [&](const Value& value) { return value.type == type && value.range.whole; });
  if (found && body.random.chance(70)) return *found;
  if (body.random.chance(75)) return float_from_integer(body, type);
  const Op op = binary_op(body.random);
  const Values operands{whole_operand(body, type), whole_operand(body, type)};
  return combine(body, op, operands[0], operands[1]);
}

Value float_expression(Body& body, TypeRef type) {
  if (body.random.chance(42)) return float_arithmetic(body, type);
  const auto write = body.random.pick({float_unary, float_division, float_library_call, exponential, saturation,
                                       rounding, float_conversion, linear_algebra, linear_algebra});
  return write(body, type);
}

Value matrix_expression(Body& body, TypeRef type) {
  TypeTable& types = body.types;
  const TypeRef column = type->parts[0];
  const TypeRef row = types.vector(type->scalar(), type->count());
  switch (body.random.below(4)) {
    case 0: return product(body, Op::MatrixTimesScalar, type, type, type->scalar());
    case 1: return product(body, Op::OuterProduct, type, column, row);
    case 2: return product(body, Op::MatrixTimesMatrix, type, type, types.matrix(row, type->count()));
    default: {
      const Value source = operand(body, types.matrix(row, column->count()));
      return compute(body, Op::Transpose, type, {source}, source.range);
    }
  }
}

}  // namespace hone::generator
