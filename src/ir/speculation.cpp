#include "ir/speculation.h"

#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/types.h"

namespace hone {
namespace {

/// Division is undefined by 0, and for the least signed integer by -1.
bool is_safe_divisor(const Module& module, Value divisor, bool is_signed) {
  const auto is_safe = [&](Value scalar) {
    const uint64_t bits = integer_value(module, scalar).value_or(0);
    return bits != 0 && !(is_signed && sign_extend(bits, module[module.type(scalar)].literal(0)) == -1);
  };
  if (module.op(divisor) != Op::ConstantComposite) return is_safe(divisor);
  return std::ranges::all_of(module[divisor].ids(), is_safe);
}

/// None unless `index` is a constant that is in range.
Type member_selected_by(const Module& module, Type type, Value index) {
  const std::optional<uint64_t> bits = integer_value(module, index);
  if (!bits || sign_extend(*bits, module[module.type(index)].literal(0)) < 0) return {};
  return member_type(module, type, *bits);
}

/// The variable that a pointer surely points into, if there is one.
Value variable_in_bounds(const Module& module, Value pointer) {
  while (is_access_chain(module.op(pointer))) {
    const std::span<const Value> operands = module.operands(pointer);
    Type type = pointee(module, module.type(operands[0]));
    for (const Value index : operands.subspan(1)) type = member_selected_by(module, type, index);
    if (!type) return {};
    pointer = operands[0];
  }
  return module.op(pointer) == Op::Variable ? pointer : Value{};
}

/// Any other descriptor may be unbound, or bound to less memory than it declares, on the paths that do not use it.
bool is_always_readable(const Module& module, Value variable) {
  using enum spv::StorageClass;
  const Inst& inst = module[variable];
  switch (inst.literal_as<spv::StorageClass>(0)) {
    case Function:
    case Private: return true;
    case Input:
    case PushConstant: return inst.has(Flag::ReadOnly);
    case Uniform: return has_decoration(module, pointee(module, inst.type), spv::Decoration::Block);
    default: return false;
  }
}

bool can_speculate_load(const Module& module, Value load) {
  const std::span<const Word> access = module[load].literals();
  if (!access.empty() && (access[0] & ~static_cast<Word>(spv::MemoryAccess::Aligned)) != 0) return false;
  const Value variable = variable_in_bounds(module, module.operand(load, 0));
  return variable && is_always_readable(module, variable);
}

bool is_cooperative(const Module& module, const Inst& inst) {
  const auto is_shared = [&](Type type) {
    return module.op(type) == Op::TypeCooperativeMatrixKHR || module.op(type) == Op::TypeCooperativeMatrixNV;
  };
  return is_shared(inst.type) || (inst.op == Op::CompositeExtract && is_shared(module.type(inst.id(0))));
}

}  // namespace

bool is_tied_to_its_place(const Module& module, Value value) {
  const Inst& inst = module[value];
  return inst.has(Flag::Volatile) || is_cooperative(module, inst) ||
         has_decoration(module, value, spv::Decoration::Uniform) ||
         has_decoration(module, value, spv::Decoration::UniformId);
}

bool can_speculate(const Module& module, Value value) {
  const Inst& inst = module[value];
  if (is_tied_to_its_place(module, value)) return false;
  if (is_access_chain(inst.op)) return bool(variable_in_bounds(module, value));
  if (module[inst.type].has(Flag::Opaque)) return false;
  if (inst.op == Op::Load) return can_speculate_load(module, value);
  if (effect(inst.op) != Effect::Pure) return false;

  const std::span<const Value> operands = module.operands(inst);
  switch (inst.op) {
    case Op::UDiv:
    case Op::UMod: return is_safe_divisor(module, operands[1], false);
    case Op::SDiv:
    case Op::SRem:
    case Op::SMod: return is_safe_divisor(module, operands[1], true);
    case Op::ConvertFToU:
    case Op::ConvertFToS: return has_decoration(module, value, spv::Decoration::SaturatedConversion);
    case Op::VectorExtractDynamic:
    case Op::VectorInsertDynamic: return bool(member_selected_by(module, module.type(operands[0]), operands.back()));
    case Op::InBoundsPtrAccessChain:
    case Op::UntypedInBoundsAccessChainKHR:
    case Op::UntypedInBoundsPtrAccessChainKHR:
    case Op::GenericCastToPtr:
    case Op::PtrDiff: return false;
    // What takes an image or a logical pointer looks at a descriptor.
    default: return std::ranges::none_of(operands, [&](Value id) { return module[module.type(id)].has(Flag::Opaque); });
  }
}

}  // namespace hone
