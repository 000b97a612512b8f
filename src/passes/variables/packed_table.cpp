#include "passes/variables/packed_table.h"

#include <bit>
#include <cmath>

#include "ir/constants.h"

namespace hone {
namespace {

// Sums of such numbers fit 32 bits, and a float holds each exactly.
constexpr int64_t max_packed_magnitude = 1 << 16;

std::optional<int64_t> small_number(const Module& module, Value constant) {
  const std::optional<uint64_t> bits = scalar_bits(module, constant);
  if (!bits) return std::nullopt;
  const Inst& type = module[module.type(constant)];
  if (type.op == Op::TypeBool) return *bits;
  if (type.op == Op::TypeInt) {
    const int64_t number = sign_extend(*bits, type.literal(0));
    return number >= -max_packed_magnitude && number <= max_packed_magnitude ? std::optional(number) : std::nullopt;
  }
  if (type.literal(0) != 32 || type.literals().size() != 1) return std::nullopt;
  const auto real = std::bit_cast<float>(static_cast<uint32_t>(*bits));
  if (!(std::fabs(real) <= max_packed_magnitude)) return std::nullopt;
  // By bits, since no integer converts to minus zero.
  const auto number = static_cast<int64_t>(real);
  return std::bit_cast<uint32_t>(static_cast<float>(number)) == *bits ? std::optional(number) : std::nullopt;
}

bool has_64_bit_integers(const Module& module) {
  return std::ranges::any_of(module.preamble, [&](Value value) {
    const Inst& inst = module[value];
    return inst.op == Op::Capability && inst.literal_as<spv::Capability>(0) == spv::Capability::Int64;
  });
}

Type unsigned_type(Module& module, Word width) { return module.intern(Op::TypeInt, {}, {}, {width, 0}); }

}  // namespace

std::optional<PackedTable> PackedTable::pack(Module& module, Value table) {
  const Inst& inst = module[table];
  const std::span<const Value> elements = inst.ids();
  if (inst.op != Op::ConstantComposite || module.op(inst.type) != Op::TypeArray || elements.empty() ||
      elements.size() > 64 || elements.size() != member_count(module, inst.type))
    return std::nullopt;
  PackedTable packed(module, member_type(module, inst.type, 0));
  Vector<int64_t> numbers(module.arena());
  for (const Value element : elements) {
    const std::optional<int64_t> number = small_number(module, element);
    if (!number || module.type(element) != packed.element_) return std::nullopt;
    numbers.push_back(*number);
  }

  const auto [least, greatest] = std::ranges::minmax(numbers);
  if (least == greatest) {
    packed.uniform_ = elements[0];
    return packed;
  }
  const auto width_from = [most = greatest](int64_t bias) {
    return static_cast<unsigned>(std::bit_width(static_cast<uint64_t>(most - bias)));
  };
  if (width_from(least) * elements.size() > 32 && has_64_bit_integers(module)) packed.word_width_ = 64;
  const auto fits = [&](unsigned width) { return width * elements.size() <= packed.word_width_; };
  // Without a bias there is nothing to add, and with a width that is a power of two nothing to multiply.
  packed.bias_ = least >= 0 && fits(width_from(0)) ? 0 : least;
  const unsigned width = width_from(packed.bias_);
  if (!fits(width)) return std::nullopt;
  packed.field_width_ = fits(std::bit_ceil(width)) ? std::bit_ceil(width) : width;
  for (const int64_t number : reversed(numbers)) {
    packed.word_ = packed.word_ << packed.field_width_ | static_cast<uint64_t>(number - packed.bias_);
  }
  return packed;
}

/// The element as a number of `type`, which is a 32-bit integer.
Value PackedTable::field(Builder& builder, Value index, Type type) const {
  Module& module = *module_;
  const auto apply = [&](Op op, Type result, Value value, uint64_t constant) {
    return builder.emit(op, result, {value, scalar_constant(module, result, constant)});
  };
  const Type index_type = module.type(index);
  const Value shift = field_width_ == 1 ? index
                      : std::has_single_bit(field_width_)
                          ? apply(Op::ShiftLeftLogical, index_type, index, std::countr_zero(field_width_))
                          : apply(Op::IMul, index_type, index, field_width_);
  const Type word_type = word_width_ == 32 ? type : unsigned_type(module, word_width_);
  Value bits = builder.emit(Op::ShiftRightLogical, word_type, {scalar_constant(module, word_type, word_), shift});
  if (word_type != type) bits = builder.emit(Op::SConvert, type, {bits});
  bits = apply(Op::BitwiseAnd, type, bits, low_bits(UINT64_MAX, field_width_));
  return bias_ == 0 ? bits : apply(Op::IAdd, type, bits, static_cast<uint64_t>(bias_));
}

Value PackedTable::look_up(Builder& builder, Value index) const {
  if (uniform_) return uniform_;
  Module& module = *module_;
  const Inst& element = module[element_];
  if (element.op == Op::TypeInt && element.literal(0) == 32) return field(builder, index, element_);
  const Type type = uint_type(module);
  const Value number = field(builder, index, type);
  if (element.op == Op::TypeBool)
    return builder.emit(Op::INotEqual, element_, {number, scalar_constant(module, type, 0)});
  return builder.emit(element.op == Op::TypeInt ? Op::SConvert : Op::ConvertSToF, element_, {number});
}

}  // namespace hone
