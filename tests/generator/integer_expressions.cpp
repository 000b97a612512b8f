// Expressions of integers and bools. Operands are masked wherever some value would make the result undefined.

#include "generator/constants.h"
#include "generator/expressions.h"

namespace hone::generator {
namespace {

Value with_constant(Body& body, Op op, const Value& value, uint64_t bits) {
  return compute(body, op, value.type, {value, integer_constant(body.program, value.type, bits)});
}

uint64_t signed_max(TypeRef type) { return (uint64_t{1} << (type->scalar()->width - 1)) - 1; }

Value any_sign_operand(Body& body, TypeRef type) { return operand(body, any_sign(body, type)); }

// Often the first operand again or a constant, which is what algebraic rules look for.
Values operand_pair(Body& body, TypeRef type) {
  const Value first = any_sign_operand(body, type);
  if (body.random.chance(5)) return {first, first};
  if (body.random.chance(25)) return {first, random_constant(body.program, any_sign(body, type))};
  return {first, any_sign_operand(body, type)};
}

Value integer_arithmetic(Body& body, TypeRef type) {
  const Op op = body.random.pick({Op::IAdd, Op::IAdd, Op::IAdd, Op::ISub, Op::ISub, Op::IMul, Op::IMul, Op::BitwiseXor,
                                  Op::BitwiseXor, Op::BitwiseAnd, Op::BitwiseOr});
  return compute(body, op, type, operand_pair(body, type));
}

Value integer_unary(Body& body, TypeRef type) {
  const Op op = body.random.pick({Op::SNegate, Op::Not});
  return compute(body, op, type, {any_sign_operand(body, type)});
}

Value positive_divisor(Body& body, TypeRef type) {
  if (body.random.chance(55)) {
    const uint64_t bits = random_integer(body.random, type->scalar()->width) & signed_max(type);
    return integer_constant(body.program, type, bits == 0 ? 1 : bits);
  }
  return with_constant(body, Op::BitwiseOr, with_constant(body, Op::BitwiseAnd, operand(body, type), 0x3F), 1);
}

Value integer_division(Body& body, TypeRef type) {
  if (!type->scalar()->is_signed && body.random.chance(75)) {
    const Op op = body.random.pick({Op::UDiv, Op::UMod});
    const Value dividend = operand(body, type);
    if (body.random.chance(70)) return compute(body, op, type, {dividend, positive_divisor(body, type)});
    return compute(body, op, type, {dividend, with_constant(body, Op::BitwiseOr, operand(body, type), 1)});
  }
  const Op op = body.random.pick({Op::SDiv, Op::SDiv, Op::SRem, Op::SMod});
  Value dividend = any_sign_operand(body, type);
  if (op == Op::SDiv && body.random.chance(25)) {
    const uint64_t below_minus_one = uint64_t{0} - body.random.between(2, 9);
    return compute(body, op, type, {dividend, integer_constant(body.program, type, below_minus_one)});
  }
  // Vulkan leaves the remainder of a negative number undefined.
  if (op != Op::SDiv) dividend = with_constant(body, Op::BitwiseAnd, dividend, signed_max(type));
  return compute(body, op, type, {dividend, positive_divisor(body, any_sign(body, type))});
}

Value shift(Body& body, TypeRef type) {
  const Op op = body.random.pick({Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic});
  const unsigned width = type->scalar()->width;
  const Value base = any_sign_operand(body, type);
  const TypeRef count_type = body.types.shaped(body.random.pick(body.palette.integers), type);
  if (body.random.chance(40)) {
    return compute(body, op, type, {base, with_constant(body, Op::BitwiseAnd, operand(body, count_type), width - 1)});
  }
  const unsigned count = body.random.pick({0U, 1U, width - 1, body.random.below(width), body.random.below(8)});
  return compute(body, op, type, {base, integer_constant(body.program, count_type, count)});
}

// Vulkan has these for 32 bits only.
Value bit_operation(Body& body, TypeRef type) {
  if (type->scalar()->width != 32) return shift(body, type);
  const Op op = body.random.pick({Op::BitCount, Op::BitReverse, Op::GlslFindILsb, Op::GlslFindUMsb, Op::GlslFindSMsb,
                                  Op::BitFieldUExtract, Op::BitFieldSExtract, Op::BitFieldInsert});
  Values operands{operand(body, type)};
  if (op == Op::BitFieldInsert) operands.push_back(operand(body, type));
  if (op == Op::BitFieldInsert || op == Op::BitFieldUExtract || op == Op::BitFieldSExtract) {
    const unsigned offset = body.random.pick({0U, body.random.below(32)});
    const unsigned count = body.random.pick({0U, 32 - offset, body.random.between(1, 32 - offset)});
    operands.push_back(integer_constant(body.program, body.types.u32(), offset));
    operands.push_back(integer_constant(body.program, body.types.u32(), count));
  }
  return compute(body, op, type, operands);
}

Value integer_library_call(Body& body, TypeRef type) {
  const Op op = body.random.pick({Op::GlslUMin, Op::GlslUMax, Op::GlslSMin, Op::GlslSMax, Op::GlslSAbs, Op::GlslSSign,
                                  Op::GlslUClamp, Op::GlslSClamp});
  if (op == Op::GlslSAbs || op == Op::GlslSSign) return compute(body, op, type, {operand(body, type)});
  if (op != Op::GlslUClamp && op != Op::GlslSClamp) return compute(body, op, type, operand_pair(body, type));
  const uint64_t low = op == Op::GlslSClamp ? uint64_t{0} - body.random.below(100) : body.random.below(20);
  return compute(body, op, type,
                 {operand(body, type), integer_constant(body.program, type, low),
                  integer_constant(body.program, type, body.random.between(20, 127))});
}

Value integer_conversion(Body& body, TypeRef type) {
  TypeRef source = body.types.shaped(body.random.pick(body.palette.integers), type);
  const bool is_signed = type->scalar()->is_signed;
  if (source->scalar()->width == type->scalar()->width) {
    source = body.types.with_sign(source, !is_signed);
    return compute(body, Op::Bitcast, type, {operand(body, source)});
  }
  const Op op = is_signed || body.random.chance(30) ? Op::SConvert : Op::UConvert;
  return compute(body, op, type, {operand(body, source)});
}

// Between one integer and a vector of narrower ones.
Value repacking(Body& body, TypeRef type) {
  const unsigned width = type->scalar()->width;
  for (const TypeRef other : body.palette.integers) {
    if (type->is_scalar() && (width == 2 * other->width || width == 4 * other->width)) {
      return compute(body, Op::Bitcast, type, {operand(body, body.types.vector(other, width / other->width))});
    }
    if (!type->is_scalar() && width * type->count() == other->width) {
      return compute(body, Op::Bitcast, type, {operand(body, other)});
    }
  }
  return integer_conversion(body, type);
}

Value integer_from_float(Body& body, TypeRef type) {
  const TypeRef source = body.types.shaped(body.random.pick(body.palette.floats), type);
  Value number = tame(body, whole_operand(body, source), 127);
  if (body.random.chance(40)) {
    // An odd number of quarters, in most cases, for the conversion to cut off.
    number = compute(body, Op::FMul, source, {number, float_constant(body.program, source, 1)}, {127, false});
  }
  if (type->scalar()->is_signed) return compute(body, Op::ConvertFToS, type, {number});
  return compute(body, Op::ConvertFToU, type, {compute(body, Op::GlslFAbs, source, {number}, number.range)});
}

Value extended_arithmetic(Body& body, TypeRef type) {
  if (type->scalar()->width != 32) return integer_arithmetic(body, type);
  const Op op = type->scalar()->is_signed ? Op::SMulExtended
                                          : body.random.pick({Op::IAddCarry, Op::ISubBorrow, Op::UMulExtended});
  const Value pair = compute(body, op, body.types.structure({type, type}), {operand(body, type), operand(body, type)});
  return compute(body, Op::CompositeExtract, type, {pair}, {}, {body.random.below(2)});
}

Value integer_comparison(Body& body, TypeRef type) {
  const TypeRef compared = body.types.shaped(body.random.pick(body.palette.integers), type);
  const Op op = integer_comparison_op(body.random);
  return compute(body, op, type, operand_pair(body, compared));
}

// Unlike most comparisons of arbitrary numbers, this goes each way about as often.
Value bit_test(Body& body, TypeRef type) {
  const TypeRef tested = body.types.shaped(body.random.pick(body.palette.integers), type);
  const Op op = body.random.pick({Op::IEqual, Op::INotEqual});
  const uint64_t mask = body.random.pick({1U, 1U, 2U, 3U, 4U});
  const Value bits = with_constant(body, Op::BitwiseAnd, operand(body, tested), mask);
  return compute(body, op, type, {bits, integer_constant(body.program, tested, body.random.chance(50) ? mask : 0)});
}

Value float_comparison(Body& body, TypeRef type) {
  const TypeRef compared = body.types.shaped(body.random.pick(body.palette.floats), type);
  const Op op = body.random.pick({Op::FOrdEqual, Op::FOrdNotEqual, Op::FOrdLessThan, Op::FOrdLessThanEqual,
                                  Op::FOrdGreaterThan, Op::FOrdGreaterThanEqual, Op::FUnordEqual, Op::FUnordNotEqual,
                                  Op::FUnordLessThan, Op::FUnordLessThanEqual, Op::FUnordGreaterThan,
                                  Op::FUnordGreaterThanEqual, Op::IsNan, Op::IsInf});
  if (op == Op::IsNan || op == Op::IsInf) return compute(body, op, type, {whole_operand(body, compared)});
  return compute(body, op, type, {whole_operand(body, compared), whole_operand(body, compared)});
}

Value logic(Body& body, TypeRef type) {
  if (type->is_scalar() && body.random.chance(15)) {
    const Op op = body.random.pick({Op::Any, Op::All});
    return compute(body, op, type, {operand(body, body.types.vector(type, body.random.between(2, 4)))});
  }
  const Op op =
      body.random.pick({Op::LogicalNot, Op::LogicalAnd, Op::LogicalOr, Op::LogicalEqual, Op::LogicalNotEqual});
  if (op == Op::LogicalNot) return compute(body, op, type, {operand(body, type)});
  return compute(body, op, type, {operand(body, type), operand(body, type)});
}

}  // namespace

Op integer_comparison_op(Random& random) {
  return random.pick({Op::IEqual, Op::INotEqual, Op::ULessThan, Op::ULessThanEqual, Op::UGreaterThan,
                      Op::UGreaterThanEqual, Op::SLessThan, Op::SLessThanEqual, Op::SGreaterThan,
                      Op::SGreaterThanEqual});
}

Op float_comparison_op(Random& random, Op of_integers) {
  const bool ordered = random.chance(80);
  switch (of_integers) {
    case Op::IEqual: return ordered ? Op::FOrdEqual : Op::FUnordEqual;
    case Op::SLessThan: return ordered ? Op::FOrdLessThan : Op::FUnordLessThan;
    case Op::SLessThanEqual: return ordered ? Op::FOrdLessThanEqual : Op::FUnordLessThanEqual;
    case Op::SGreaterThan: return ordered ? Op::FOrdGreaterThan : Op::FUnordGreaterThan;
    case Op::SGreaterThanEqual: return ordered ? Op::FOrdGreaterThanEqual : Op::FUnordGreaterThanEqual;
    default: return ordered ? Op::FOrdNotEqual : Op::FUnordNotEqual;
  }
}

TypeRef any_sign(Body& body, TypeRef type) {
  return body.random.chance(body.profile.mixed_signs) ? body.types.with_sign(type, body.random.chance(50)) : type;
}

Value integer_expression(Body& body, TypeRef type) {
  if (body.random.chance(37)) return integer_arithmetic(body, type);
  const auto write = body.random.pick({integer_unary, integer_division, integer_division, shift, shift, bit_operation,
                                       integer_library_call, integer_conversion, integer_conversion, repacking,
                                       integer_from_float, extended_arithmetic});
  return write(body, type);
}

Value bool_expression(Body& body, TypeRef type) {
  const auto write = body.random.pick(
      {integer_comparison, integer_comparison, bit_test, bit_test, bit_test, float_comparison, logic, logic});
  return write(body, type);
}

}  // namespace hone::generator
