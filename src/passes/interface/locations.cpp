#include "passes/interface/locations.h"

#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/types.h"

namespace hone {
namespace {

constexpr uint32_t bytes_per_location = 16;

uint64_t aligned_to(uint64_t offset, uint32_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

}  // namespace

LocationLayout::LocationLayout(Module& module) : module_(module), footprints_(module.arena(), 1), numbers_(module) {
  // A type follows those that it is made of.
  for (const Value global : module.globals) {
    const Footprint measured = measure(global);
    if (measured.locations == 0) continue;
    numbers_.set(global, footprints_.size());
    footprints_.push_back(measured);
  }
}

LocationLayout::Footprint LocationLayout::measure(Type type) const {
  const Inst& inst = module_[type];
  uint64_t locations = 0;
  uint64_t bytes = 0;
  uint32_t alignment = 1;
  if (is_scalar_type(inst)) {
    locations = 1;
    bytes = alignment = inst.op == Op::TypeBool ? 4 : (inst.literal(0) + 7) / 8;
  } else if (inst.op == Op::TypeStruct) {
    for (const Type member : inst.ids()) {
      const Footprint& part = footprint(member);
      if (part.locations == 0) return {};
      locations += part.locations;
      bytes = aligned_to(bytes, part.alignment) + part.bytes;
      alignment = std::max(alignment, part.alignment);
    }
  } else if (const uint64_t count = member_count(module_, type); count != 0) {
    const Footprint& part = footprint(inst.id(0));
    bytes = count * part.bytes;
    alignment = part.alignment;
    locations =
        inst.op == Op::TypeVector ? aligned_to(bytes, bytes_per_location) / bytes_per_location : count * part.locations;
  }
  if (locations > max_locations) return {};
  return {static_cast<uint32_t>(locations), static_cast<uint32_t>(aligned_to(bytes, alignment)), alignment};
}

uint32_t LocationLayout::captured_start(uint32_t offset, Type type) const {
  return static_cast<uint32_t>(aligned_to(offset, footprint(type).alignment));
}

Placement LocationLayout::at(std::optional<uint64_t> location, Type type) const {
  const uint32_t count = footprint(type).locations;
  if (!location || *location + count > max_locations) return {};
  return {.location = static_cast<uint32_t>(*location), .count = count};
}

Placement LocationLayout::of_variable(const StageVariable& variable) const {
  if (const auto which = built_in(module_, variable.value)) return {.built_in = which};
  return at(decoration_number(module_, variable.value, spv::Decoration::Location), variable.per_vertex);
}

Placement LocationLayout::of_element(const Placement& whole, Type type, uint64_t position) const {
  if (!whole.has_range()) return {.built_in = whole.built_in};
  const Type element = module_[type].id(0);
  const uint64_t offset = is_vector(module_, type) ? position * footprint(element).bytes / bytes_per_location
                                                   : position * footprint(element).locations;
  return at(*whole.location + offset, element);
}

Vector<Placement> LocationLayout::of_members(const Placement& whole, Type structure) const {
  const std::span<const Type> types = module_[structure].ids();
  Vector<Placement> members(module_.arena(), types.size(), {.built_in = whole.built_in});
  module_.for_each_annotation(structure, [&](Value annotation) {
    const Inst& inst = module_[annotation];
    if (inst.op != Op::MemberDecorate || inst.literal(0) >= members.size()) return;
    const auto decoration = inst.literal_as<spv::Decoration>(1);
    if (decoration == spv::Decoration::Location) members[inst.literal(0)].location = inst.literal(2);
    if (decoration == spv::Decoration::BuiltIn) members[inst.literal(0)].built_in = inst.literal_as<spv::BuiltIn>(2);
  });
  // A member without a location of its own follows the one before.
  std::optional<uint32_t> next = whole.location;
  for (uint32_t i = 0; i < members.size(); ++i) {
    Placement& member = members[i];
    if (member.built_in) continue;
    member = at(member.location ? member.location : next, types[i]);
    next = member.has_range() ? std::optional(*member.location + member.count) : std::nullopt;
  }
  return members;
}

Vector<Placement> LocationLayout::touched(const StageVariable& variable, std::span<const Value> inner_path) const {
  Placement place = of_variable(variable);
  Type type = variable.per_vertex;
  // Nothing says where the further elements of such an array lie.
  if (module_.op(type) == Op::TypeArray && places_its_members(module_, without_arrays(module_, type))) {
    return {module_.arena(), 1};
  }
  for (const Value index : inner_path) {
    const uint64_t position = integer_value(module_, index).value_or(UINT64_MAX);
    if (position >= member_count(module_, type)) break;
    place = module_.op(type) == Op::TypeStruct ? of_members(place, type)[position] : of_element(place, type, position);
    type = member_type(module_, type, position);
  }
  if (places_its_members(module_, type)) return of_members(place, type);
  return {module_.arena(), 1, place};
}

std::optional<uint32_t> decoration_number(const Module& module, Value object, spv::Decoration decoration) {
  const Inst* const found = find_decoration(module, object, decoration);
  return found && found->literals().size() > 1 ? std::optional(found->literal(1)) : std::nullopt;
}

void set_decoration_number(Module& module, Value object, spv::Decoration decoration, Word number) {
  module.remove_annotations_if(object, [&](const Inst& inst) {
    return inst.op == Op::Decorate && inst.literal_as<spv::Decoration>(0) == decoration;
  });
  module.annotate(object, module.create(Op::Decorate, {}, {}, {static_cast<Word>(decoration), number}));
}

bool places_its_members(const Module& module, Type type) {
  return module.op(type) == Op::TypeStruct && (any_member_has(module, type, spv::Decoration::Location) ||
                                               any_member_has(module, type, spv::Decoration::BuiltIn));
}

}  // namespace hone
