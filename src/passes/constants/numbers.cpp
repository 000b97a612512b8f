#include "passes/constants/numbers.h"

#include "ir/constants.h"
#include "ir/types.h"
#include "passes/constants/float_format.h"

namespace hone {
namespace {

/// One of the `count` parts of a constant. A null constant stands for each of its own, and a scalar is its only one.
Value constant_part(const Module& module, Value constant, uint32_t index, uint32_t count) {
  const Inst& inst = module[constant];
  if (count == 1 || inst.op == Op::ConstantNull) return constant;
  return inst.op == Op::ConstantComposite && index < inst.ids().size() ? inst.id(index) : Value{};
}

Value make_column(Module& module, Type type, std::span<const uint64_t> bits) {
  if (!is_vector(module, type)) return scalar_constant(module, type, bits[0]);
  std::array<Value, Numbers::capacity> components{};
  for (size_t i = 0; i < bits.size(); ++i) components[i] = scalar_constant(module, module[type].id(0), bits[i]);
  return module.intern(Op::ConstantComposite, type, Ids(components.data(), bits.size()));
}

}  // namespace

bool take_shape(Numbers& numbers, const Module& module, Type type) {
  const auto peel = [&](Op op, uint32_t& count) {
    if (module.op(type) != op) return true;
    count = module[type].literal(0);
    type = module[type].id(0);
    return count >= 2 && count <= Numbers::capacity;
  };
  if (!peel(Op::TypeMatrix, numbers.columns) || !peel(Op::TypeVector, numbers.rows)) return false;
  const Inst& scalar = module[type];
  if (numbers.count() > Numbers::capacity || scalar.has(Flag::StorageOnly)) return false;
  switch (scalar.op) {
    case Op::TypeBool: numbers.width = 1; return true;
    case Op::TypeInt: numbers.width = scalar.literal(0); return numbers.width >= 1 && numbers.width <= 64;
    case Op::TypeFloat:
      numbers.is_float = true;
      numbers.width = scalar.literal(0);
      // A second literal names another encoding, such as bfloat16.
      return scalar.literals().size() == 1 && FloatFormat::exists(numbers.width);
    default: return false;
  }
}

bool read_numbers(Numbers& numbers, const Module& module, Value constant) {
  if (!take_shape(numbers, module, module.type(constant))) return false;
  for (uint32_t i = 0; i < numbers.count(); ++i) {
    const Value column = constant_part(module, constant, i / numbers.rows, numbers.columns);
    const Value scalar = constant_part(module, column, i % numbers.rows, numbers.rows);
    if (module.op(scalar) == Op::ConstantNull) continue;
    const std::optional<uint64_t> bits = scalar_bits(module, scalar);
    if (!bits) return false;
    numbers.bits[i] = low_bits(*bits, numbers.width);
  }
  return true;
}

Value make_constant(Module& module, Type type, const Numbers& numbers) {
  const auto column = [&](uint32_t index) {
    return std::span(numbers.bits).subspan(size_t{index} * numbers.rows, numbers.rows);
  };
  if (numbers.columns == 1) return make_column(module, type, column(0));
  std::array<Value, Numbers::capacity> columns{};
  for (uint32_t i = 0; i < numbers.columns; ++i) columns[i] = make_column(module, module[type].id(0), column(i));
  return module.intern(Op::ConstantComposite, type, Ids(columns.data(), numbers.columns));
}

}  // namespace hone
