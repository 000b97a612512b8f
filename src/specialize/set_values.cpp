// Reads values as Vulkan lays them out, and checks what Vulkan demands of them.
#include "ir/constants.h"
#include "specialize/variant.h"

namespace hone::stencil {
namespace {

template <class T>
T read_unaligned(const void* base, size_t offset) {
  T value;
  std::memcpy(static_cast<void*>(&value), static_cast<const std::byte*>(base) + offset, sizeof value);
  return value;
}

/// In the host's byte order.
uint64_t bits_of(const SpecializationEntry& entry, const void* data) {
  switch (entry.size) {
    case 1: return read_unaligned<uint8_t>(data, entry.offset);
    case 2: return read_unaligned<uint16_t>(data, entry.offset);
    case 4: return read_unaligned<uint32_t>(data, entry.offset);
    default: return read_unaligned<uint64_t>(data, entry.offset);
  }
}

[[noreturn]] void refuse_entry(Word id, std::string_view name, const std::string& cause) {
  std::string message = "specialization constant " + std::to_string(id);
  if (!name.empty()) message.append(" (").append(name).append(")");
  throw InputError(message.append(" ").append(cause));
}

void set_value(Variant& variant, const SpecializationEntry& entry, const SpecializationInfo& values) {
  const Stencil& stencil = variant.stencil;
  if (entry.offset > values.data_size || entry.size > values.data_size - entry.offset) {
    refuse_entry(entry.id, {},
                 "has " + std::to_string(entry.size) + " bytes at offset " + std::to_string(entry.offset) +
                     ", but the data ends at " + std::to_string(values.data_size));
  }
  if (std::ranges::binary_search(stencil.other_constant_ids, entry.id))
    refuse_entry(entry.id, {}, "is no number or boolean, and so is left to the driver");

  auto constant = std::ranges::lower_bound(stencil.constants, entry.id, {}, &SpecializationConstant::id);
  for (; constant != stencil.constants.end() && constant->id == entry.id; ++constant) {
    const NodeIndex node = stencil.constant_nodes[static_cast<size_t>(constant - stencil.constants.begin())];
    if (variant.facts[node].is(State::Folded)) refuse_entry(entry.id, constant->name, "has two entries");
    if (entry.size != constant->size) {
      refuse_entry(entry.id, constant->name,
                   "takes " + std::to_string(constant->size) + " bytes, not " + std::to_string(entry.size));
    }
    const uint64_t bits = bits_of(entry, values.data);
    const bool is_boolean = constant->kind == SpecializationConstant::Kind::Boolean;
    variant.fold(node, is_boolean ? uint64_t{bits != 0} : low_bits(bits, stencil.nodes[node].width));
  }
}

}  // namespace

void set_values(Variant& variant, const SpecializationInfo& values, Unset unset) {
  if (values.entry_count != 0 && !values.entries) throw InputError("the specialization's entries are null");
  if (values.data_size != 0 && !values.data) throw InputError("the specialization's data is null");
  // As bytes, since the entries may be of Vulkan's type.
  for (size_t i = 0; i < values.entry_count; ++i)
    set_value(variant, read_unaligned<SpecializationEntry>(values.entries, i * sizeof(SpecializationEntry)), values);
  if (unset == Unset::Stay) return;
  for (const NodeIndex node : variant.stencil.defaults) variant.fold(node, variant.facts[node].bits);
}

}  // namespace hone::stencil
