#include "passes/algebraic/lanes.h"

#include <cmath>

#include "ir/constants.h"
#include "ir/types.h"
#include "passes/constants/float_format.h"

namespace hone::algebra {

Shape shape_of(const Module& module, Type type) {
  const Inst* inst = &module[type];
  if (inst->has(Flag::StorageOnly)) return {};
  const auto peel = [&](Op composite) -> Word {
    if (inst->op != composite) return 1;
    const Word count = inst->literal(0);
    inst = &module[inst->id(0)];
    return count > 1 ? count : 0;
  };
  const Word columns = peel(Op::TypeMatrix);
  const Word rows = peel(Op::TypeVector);
  const Kind kind = inst->op == Op::TypeBool                                    ? Kind::Bool
                    : inst->op == Op::TypeInt                                   ? Kind::Int
                    : inst->op == Op::TypeFloat && inst->literals().size() == 1 ? Kind::Float
                                                                                : Kind::Other;
  if (kind == Kind::Other) return {};
  const Word width = kind == Kind::Bool ? 1 : inst->literal(0);
  const bool is_known_width = kind == Kind::Float ? FloatFormat::exists(width) : width - 1 < 64;
  if (!is_known_width || rows - 1 >= max_lanes || columns - 1 >= max_lanes) return {};
  return {static_cast<uint8_t>(kind), static_cast<uint8_t>(width), static_cast<uint8_t>(rows),
          static_cast<uint8_t>(columns)};
}

std::optional<uint64_t> lane_bits(const Module& module, Value constant, unsigned lane) {
  const Inst& inst = module[constant];
  if (inst.op == Op::ConstantNull) return 0;
  if (inst.op != Op::ConstantComposite) return scalar_bits(module, constant);
  return lane < inst.ids().size() ? scalar_bits(module, inst.id(lane)) : std::nullopt;
}

std::optional<double> ordinary_float(uint64_t bits, unsigned width) {
  const FloatFormat format(width);
  const double value = format.decode(bits);
  return std::isfinite(value) && !format.is_denormal(bits) ? std::optional(value) : std::nullopt;
}

std::optional<uint64_t> bits_in_lane(uint64_t number, Shape shape) {
  if (kind_of(shape) != Kind::Float) return low_bits(number, width_of(shape));
  const auto value = std::bit_cast<double>(number);
  if (!std::isfinite(value)) return std::nullopt;
  const FloatFormat format(width_of(shape));
  const uint64_t bits = format.encode(format.round(value, 0, spv::FPRoundingMode::RTE));
  const std::optional<double> rounded = ordinary_float(bits, format.width());
  return rounded && (*rounded != 0 || value == 0) ? std::optional(bits) : std::nullopt;
}

Key constant_key(const Module& module, const Inst& constant) {
  const Inst* scalar = &constant;
  if (constant.op == Op::ConstantComposite) {
    const std::span<const Value> lanes = constant.ids();
    if (!is_vector(module, constant.type) || lanes.empty()) return OtherConstant;
    if (!same_operands(lanes.subspan(1), lanes.first(lanes.size() - 1))) return OtherConstant;
    scalar = &module[lanes[0]];
  }
  const Inst& type = module[scalar->type];
  if (scalar->op == Op::ConstantTrue) return One;
  if (scalar->op == Op::ConstantFalse) return Zero;
  if (scalar->op == Op::ConstantNull) return is_scalar_type(type) || type.op == Op::TypeVector ? Zero : OtherConstant;
  if (scalar->op != Op::Constant || type.op == Op::TypeBool || !is_scalar_type(type)) return OtherConstant;

  const unsigned width = type.literal(0);
  const uint64_t bits = literal_bits(*scalar, width);
  if (type.op == Op::TypeInt)
    return bits <= 1 ? (bits == 0 ? Zero : One) : bits == low_bits(UINT64_MAX, width) ? MinusOne : OtherConstant;
  const uint64_t one = width == 16 ? 0x3C00 : width == 32 ? 0x3F800000 : std::bit_cast<uint64_t>(1.0);
  const uint64_t magnitude = low_bits(bits, width - 1);
  return magnitude == 0 ? Zero : magnitude != one ? OtherConstant : bits == one ? One : MinusOne;
}

}  // namespace hone::algebra
