#include "passes/descriptors/slots.h"

namespace hone::descriptors {

bool is_loose_data(const Module& module, Value variable) {
  const Type type = element_type(module, variable);
  return storage_of(module, variable) == spv::StorageClass::UniformConstant && type && !module[type].has(Flag::Opaque);
}

Slots::Slots(Module& module, std::span<const Value> resources)
    : module_(module), claims_(module.arena(), resources.size()), sets_(module.arena(), 4) {
  for (const Value variable : resources) {
    const std::optional<DescriptorSlot> slot = declared_slot(variable);
    if (!slot || is_loose_data(module, variable)) continue;
    Claim& claim = claim_on(*slot);
    claim = {*slot, claim.variables + 1, claim.kind == Kind::None ? kind_of(variable) : claim.kind};
    Set& set = set_numbered(slot->set);
    set = {slot->set, std::max(set.end, uint64_t{slot->binding} + 1)};
  }
}

Slots::Kind Slots::kind_of(Value variable) const {
  // Unbounded arrays of several kinds at one binding are a heap of mutable descriptors.
  if (module_.op(content_type(module_, variable)) == Op::TypeRuntimeArray) return Kind::None;
  Type type = element_type(module_, variable);
  if (const spv::StorageClass storage = storage_of(module_, variable); storage != spv::StorageClass::UniformConstant) {
    const bool is_uniform =
        storage == spv::StorageClass::Uniform && has_decoration(module_, type, spv::Decoration::Block);
    return is_uniform ? Kind::UniformBuffer : Kind::StorageBuffer;
  }
  if (module_.op(type) == Op::TypeSampledImage) type = module_[type].id(0);
  const Inst& inst = module_[type];
  if (inst.op == Op::TypeStruct) return Kind::None;
  if (inst.op != Op::TypeImage) return inst.op == Op::TypeSampler ? Kind::Sampled : Kind::Other;
  const auto dimension = inst.literal_as<spv::Dim>(0);
  const bool is_storage = inst.literal(4) == 2;
  if (dimension == spv::Dim::SubpassData) return Kind::Attachment;
  if (dimension == spv::Dim::Buffer) return is_storage ? Kind::StorageTexels : Kind::UniformTexels;
  return is_storage ? Kind::StorageImage : Kind::Sampled;
}

std::optional<DescriptorSlot> Slots::declared_slot(Value variable) const {
  const std::optional<Word> binding = decoration_number(module_, variable, spv::Decoration::Binding);
  if (!binding) return std::nullopt;
  return DescriptorSlot{decoration_number(module_, variable, spv::Decoration::DescriptorSet).value_or(0), *binding};
}

Slots::Claim& Slots::claim_on(DescriptorSlot slot) {
  return claims_.find(mix_hash(mix_hash(0, slot.set), slot.binding), [&](const Claim& claim) {
    return claim.slot.set == slot.set && claim.slot.binding == slot.binding;
  });
}

Slots::Set& Slots::set_numbered(Word number) {
  return sets_.find(mix_hash(0, number), [&](const Set& set) { return set.number == number; });
}

DescriptorSlot Slots::for_whole(Value variable) {
  const std::optional<DescriptorSlot> slot = declared_slot(variable);
  const Kind kind = kind_of(variable);
  return slot && (kind == Kind::None || claim_on(*slot).kind == kind) ? *slot : fresh(variable);
}

DescriptorSlot Slots::for_part(Value variable) {
  const std::optional<DescriptorSlot> slot = declared_slot(variable);
  if (!slot || claim_on(*slot).variables != 1) return fresh(variable);
  ++claim_on(*slot).variables;
  return *slot;
}

DescriptorSlot Slots::fresh(Value variable) {
  const Word number = decoration_number(module_, variable, spv::Decoration::DescriptorSet).value_or(0);
  Set& set = set_numbered(number);
  if (set.end > UINT32_MAX) refuse(module_, variable, "its set has no binding left");
  set.number = number;
  return {number, static_cast<Word>(set.end++)};
}

}  // namespace hone::descriptors
