// Applies scalar arithmetic to each component of constant operands.
#include "ir/constants.h"
#include "ir/types.h"
#include "passes/values/arithmetic.h"
#include "passes/values/fold.h"

namespace hone {
namespace {

constexpr size_t max_operands = 3;
constexpr uint32_t max_components = 16;

/// Zero for what is not an integer, a boolean or an IEEE float.
unsigned width_of(const Inst& type) {
  if (type.op == Op::TypeBool) return 1;
  const bool is_number = type.op == Op::TypeInt || (type.op == Op::TypeFloat && type.literals().size() == 1);
  return is_number && type.literal(0) <= 64 ? type.literal(0) : 0;
}

/// A scalar operand of a vector operation stands for each component.
std::optional<Scalar> component(const Module& module, Value constant, uint32_t index) {
  const Inst& inst = module[constant];
  const unsigned width = width_of(module[scalar_type(module, inst.type)]);
  if (width == 0) return std::nullopt;
  if (inst.op == Op::ConstantNull) return Scalar{0, width};
  if (inst.op == Op::ConstantComposite && index >= inst.ids().size()) return std::nullopt;
  const std::optional<uint64_t> bits =
      scalar_bits(module, inst.op == Op::ConstantComposite ? inst.id(index) : constant);
  return bits ? std::optional(Scalar{*bits, width}) : std::nullopt;
}

std::optional<uint64_t> evaluate(const Module& module, const Inst& inst, uint32_t index) {
  std::array<Scalar, max_operands> scalars{};
  const std::span<Scalar> operands(scalars.data(), inst.ids().size());
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::optional<Scalar> scalar = component(module, inst.id(i), index);
    if (!scalar) return std::nullopt;
    operands[i] = *scalar;
  }
  const Inst& result_type = module[scalar_type(module, inst.type)];
  const unsigned width = width_of(result_type);
  if (inst.op == Op::Select) return operands[operands[0].bits != 0 ? 1 : 2].bits;
  if (inst.op == Op::Bitcast) return operands[0].width == width ? std::optional(operands[0].bits) : std::nullopt;
  if (result_type.op == Op::TypeFloat || module.op(scalar_type(module, module.type(inst.id(0)))) == Op::TypeFloat) {
    return evaluate_float(inst.op, operands, width,
                          std::ranges::all_of(module.float_modes.by_width, [](const FloatMode& mode) {
                            return mode.rounding == Rounding::Nearest;
                          }));
  }
  return evaluate_integer(inst.op, operands);
}

Value fold_any_or_all(Module& module, const Inst& inst) {
  const uint32_t count = member_count(module, module.type(inst.id(0)));
  if (count == 0 || count > max_components) return {};
  uint32_t true_count = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const std::optional<Scalar> scalar = component(module, inst.id(0), i);
    if (!scalar) return {};
    true_count += scalar->bits != 0 ? 1 : 0;
  }
  return scalar_constant(module, inst.type, (inst.op == Op::Any ? true_count != 0 : true_count == count) ? 1 : 0);
}

}  // namespace

Value fold_constants(Module& module, Value value) {
  const Inst& inst = module[value];
  const Type scalar = scalar_type(module, inst.type);
  if (inst.ids().size() > max_operands || width_of(module[scalar]) == 0) return {};
  if (inst.op == Op::Any || inst.op == Op::All) return fold_any_or_all(module, inst);

  const uint32_t count = scalar == inst.type ? 1 : member_count(module, inst.type);
  if (count > max_components) return {};
  std::array<uint64_t, max_components> results{};
  for (uint32_t i = 0; i < count; ++i) {
    const std::optional<uint64_t> bits = evaluate(module, inst, i);
    if (!bits) return {};
    results[i] = *bits;
  }
  std::array<Value, max_components> constants{};
  for (uint32_t i = 0; i < count; ++i) constants[i] = scalar_constant(module, scalar, results[i]);
  return scalar == inst.type ? constants[0]
                             : module.intern(Op::ConstantComposite, inst.type, Ids(constants.data(), count));
}

}  // namespace hone
