#include "generator/constants.h"

#include <bit>
#include <cstdlib>

namespace hone::generator {
namespace {

constexpr unsigned constant_bound = 8;

Value declare(Program& program, Op op, TypeRef type, const Words& operands, Range range = {}) {
  return {program.module.constant(op, type, operands), type, range, true};
}

Value splat(Program& program, TypeRef type, uint64_t bits, Range range) {
  const Value scalar = declare(program, Op::Constant, type->scalar(), number_literal(type->scalar(), bits), range);
  if (type->is_scalar()) return scalar;
  return declare(program, Op::ConstantComposite, type, Words(type->count(), scalar.id), range);
}

unsigned fraction_bits(unsigned width) {
  if (width == 16) return 10;
  return width == 32 ? 23 : 52;
}

uint64_t sign_bit(unsigned width) { return uint64_t{1} << (width - 1); }

uint64_t encode_quarters(int quarters, unsigned width) {
  if (quarters == 0) return 0;
  const unsigned fraction = fraction_bits(width);
  const uint64_t bias = (uint64_t{1} << (width - fraction - 2)) - 1;
  const auto magnitude = static_cast<uint64_t>(std::abs(quarters));
  const auto top_bit = static_cast<unsigned>(std::bit_width(magnitude)) - 1;
  const uint64_t below_top_bit = magnitude - (uint64_t{1} << top_bit);
  return (quarters < 0 ? sign_bit(width) : 0) | (bias + top_bit - 2) << fraction | below_top_bit << fraction >> top_bit;
}

Value random_float(Program& program, TypeRef type) {
  Random& random = program.random;
  if (random.chance(3)) return splat(program, type, sign_bit(type->width), {1, true});
  if (random.chance(35)) return float_constant(program, type, random.pick({0, 4, 4, -4, 8, 2}));
  const int quarters = static_cast<int>(random.between(1, 4 * constant_bound / 2)) * (random.chance(40) ? -1 : 1);
  if (random.chance(80)) return float_constant(program, type, quarters);
  // A full fraction makes a folder round.
  const uint64_t noise = random.bits() >> (64 - fraction_bits(type->width));
  return splat(program, type, encode_quarters(quarters, type->width) | noise, {constant_bound, false});
}

}  // namespace

Value integer_constant(Program& program, TypeRef type, uint64_t bits) { return splat(program, type, bits, {}); }

Value float_constant(Program& program, TypeRef type, int quarters) {
  const Range range{static_cast<unsigned>(std::abs(quarters) + 3) / 4, quarters % 4 == 0};
  return splat(program, type, encode_quarters(quarters, type->scalar()->width), range);
}

Value bool_constant(Program& program, bool truth) {
  return declare(program, truth ? Op::ConstantTrue : Op::ConstantFalse, program.types.boolean(), {});
}

Value undefined(Program& program, TypeRef type) { return declare(program, Op::Undef, type, {}); }

uint64_t random_integer(Random& random, unsigned width) {
  const uint64_t top = sign_bit(width);
  switch (random.below(8)) {
    case 0: return random.below(2);
    case 1: return random.pick<uint64_t>({0, 1, ~uint64_t{0}});
    case 2: return random.pick<uint64_t>({top, top - 1, top + 1, ~uint64_t{0}, ~uint64_t{1}, width - 1, width});
    case 3: {
      const uint64_t power = uint64_t{1} << random.below(width);
      return power - random.below(2);
    }
    case 4: return random.bits();
    case 5: return uint64_t{0} - random.below(12);
    default: return random.below(12);
  }
}

Value random_constant(Program& program, TypeRef type) {
  Random& random = program.random;
  if (random.chance(type->is_scalar() ? 2 : 12)) return declare(program, Op::ConstantNull, type, {}, {0, true});
  if (type->kind == Kind::Bool) return bool_constant(program, random.chance(50));
  if (type->kind == Kind::Int) return integer_constant(program, type, random_integer(random, type->width));
  if (type->kind == Kind::Float) return random_float(program, type);

  // Parts that repeat give splats, and keep a large aggregate from filling the module.
  const bool repeats = type->kind != Kind::Struct && random.chance(type->kind == Kind::Vector ? 35 : 60);
  Words parts;
  for (const TypeRef part : type->parts) {
    parts.push_back(repeats && !parts.empty() ? parts[0] : random_constant(program, part).id);
  }
  return declare(program, Op::ConstantComposite, type, parts, {constant_bound, false});
}

}  // namespace hone::generator
