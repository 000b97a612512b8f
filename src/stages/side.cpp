#include "stages/side.h"

#include <set>

#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/types.h"

namespace hone::stages {
namespace {

uint32_t component_of_member(const Module& module, Type block, uint32_t member) {
  uint32_t component = 0;
  module.for_each_annotation(block, [&](Value annotation) {
    const Inst& inst = module[annotation];
    if (inst.op == Op::MemberDecorate && inst.literal(0) == member &&
        inst.literal_as<spv::Decoration>(1) == spv::Decoration::Component) {
      component = inst.literal(2);
    }
  });
  return component;
}

std::optional<Leaf> leaf_at(const Module& module, Type type, const Placement& place, uint32_t component) {
  const Inst& scalar = module[scalar_type(module, type)];
  const uint32_t lanes = is_vector(module, type) ? member_count(module, type) : 1;
  const bool is_number = is_scalar_type(scalar) && scalar.op != Op::TypeBool;
  if (!is_number || !place.has_range() || lanes == 0 || lanes > max_lanes || component >= slots_per_location)
    return std::nullopt;
  const bool is_float = scalar.op == Op::TypeFloat;
  const Word variant = scalar.literals().size() > 1 ? scalar.literal(1) + (is_float ? 1 : 0) : 0;
  return Leaf{{is_float, scalar.literal(0), variant}, lanes, *place.location * slots_per_location + component};
}

/// Empty if the place of any is not known.
std::vector<Leaf> leaves_of(const Module& module, const LocationLayout& layout, const StageVariable& variable) {
  struct Part {
    Type type;
    Placement place;
    uint32_t component;
  };
  std::vector<Leaf> leaves;
  std::vector<Part> pending = {{variable.per_vertex, layout.of_variable(variable),
                                decoration_number(module, variable.value, spv::Decoration::Component).value_or(0)}};
  while (!pending.empty()) {
    const auto [type, place, component] = pending.back();
    pending.pop_back();
    const uint32_t count = member_count(module, type);
    if (leaves.size() + pending.size() + count > slots_per_location * max_locations) return {};
    if (module.op(type) == Op::TypeStruct && count != 0) {
      const Vector<Placement> members = layout.of_members(place, type);
      for (uint32_t i = count; i-- > 0;) {
        pending.push_back({member_type(module, type, i), members[i], component_of_member(module, type, i)});
      }
    } else if (is_aggregate(module, type) && place.has_range()) {
      for (uint32_t i = count; i-- > 0;) {
        pending.push_back({member_type(module, type, i), layout.of_element(place, type, i), component});
      }
    } else if (const std::optional<Leaf> leaf = leaf_at(module, type, place, component)) {
      leaves.push_back(*leaf);
    } else {
      return {};
    }
  }
  return leaves;
}

bool says_only_where(spv::Decoration decoration) {
  using enum spv::Decoration;
  return decoration == Location || decoration == Component || decoration == Offset || decoration == XfbBuffer ||
         decoration == XfbStride;
}

}  // namespace

Side::Side(Module& module, spv::StorageClass storage) : module_(module), surveyed_(module) {
  const LocationLayout layout(module);
  for (const StageVariable& variable : surveyed_.variables()) {
    // Such an input is an output too, without being declared as one.
    is_known_ &= !has_anywhere(module, variable.value, spv::Decoration::PassthroughNV);
    if (variable.storage() != storage || has_anywhere(module, variable.value, spv::Decoration::BuiltIn)) continue;
    is_known_ = is_known_ && add(variable, layout);
  }
  is_known_ = is_known_ && index_slots();
  if (is_known_) return;
  varyings_.clear();
  occupants_.clear();
}

bool Side::add(const StageVariable& variable, const LocationLayout& layout) {
  Varying& varying = varyings_.emplace_back(Varying{.variable = &variable});
  if (!variable.type || has(varying, spv::Decoration::PerViewNV)) return false;
  if (has(varying, spv::Decoration::Patch)) varying.rate = Rate::Patch;
  if (has(varying, spv::Decoration::PerPrimitiveEXT)) varying.rate = Rate::Primitive;
  varying.is_aggregate = is_aggregate(module_, variable.per_vertex);
  varying.leaves = leaves_of(module_, layout, variable);
  return !varying.leaves.empty();
}

bool Side::index_slots() {
  for (const Varying& varying : varyings_) {
    for (const Leaf& leaf : varying.leaves) {
      for (uint32_t slot = leaf.slot; slot < leaf.end(); ++slot) {
        if (!occupants_.insert({{varying.rate == Rate::Patch, slot}, {&varying, &leaf}}).second) return false;
      }
    }
  }
  return true;
}

std::optional<Side::Occupant> Side::occupant(const Leaf& leaf, bool is_patch) const {
  const auto found = occupants_.lower_bound({is_patch, leaf.slot});
  if (found == occupants_.end() || found->first >= std::pair(is_patch, leaf.end())) return std::nullopt;
  return found->second;
}

std::vector<const Varying*> Side::partners(const Varying& other) const {
  std::set<const Varying*> found;
  for (const Leaf& leaf : other.leaves) {
    if (const auto there = occupant(leaf, other.rate == Rate::Patch)) found.insert(there->varying);
  }
  return {found.begin(), found.end()};
}

bool Side::has(const Varying& varying, spv::Decoration decoration) const {
  return has_anywhere(module_, varying.variable->value, decoration);
}

bool Side::is_read(const Varying& varying) const {
  return varying.variable->is_opaque || std::ranges::any_of(accesses(varying), [](const StageAccess& access) {
           return access.kind == StageAccess::Read || access.kind == StageAccess::Other;
         });
}

bool Side::is_pinned(const Varying& varying) const {
  const auto is_unusual = [&](const StageAccess& access) {
    const Inst& user = module_[access.user];
    return access.kind == StageAccess::Other || user.has(Flag::Volatile) ||
           (access.kind == StageAccess::Read && user.op == Op::CopyMemory);
  };
  return varying.variable->is_opaque || has(varying, spv::Decoration::Offset) ||
         module_[varying.variable->value].has(Flag::Volatile) || std::ranges::any_of(accesses(varying), is_unusual);
}

bool Side::takes_rounded_value(const Varying& varying) const {
  return std::ranges::any_of(accesses(varying), [&](const StageAccess& access) {
    return access.kind == StageAccess::Write && module_.op(access.user) == Op::Store &&
           has_decoration(module_, module_.operand(access.user, 1), spv::Decoration::FPRoundingMode);
  });
}

bool Side::is_plain(const Varying& varying) const {
  const StageVariable& variable = *varying.variable;
  if (varying.is_aggregate || variable.is_opaque || variable.initializer) return false;
  if (module_[variable.per_vertex].has(Flag::StorageOnly) || takes_rounded_value(varying)) return false;
  return std::ranges::all_of(accesses(varying), [&](const StageAccess& access) {
    if (!access.touches_memory()) return true;
    const Inst& user = module_[access.user];
    if (access.kind == StageAccess::Other || user.op == Op::CopyMemory || user.has(Flag::Volatile)) return false;
    if (access.path_size <= variable.vertex_depth()) return access.path_size == variable.vertex_depth();
    return integer_value(module_, surveyed_.path(access).back()).value_or(max_lanes) < varying.leaf().lanes;
  });
}

std::optional<uint32_t> Side::single_lane(const Varying& varying, const StageAccess& access) const {
  const std::span<const Value> path = surveyed_.inner_path(*varying.variable, access);
  if (path.empty()) return std::nullopt;
  return static_cast<uint32_t>(integer_value(module_, path.front()).value_or(0));
}

std::vector<std::vector<Word>> Side::qualifiers(const Varying& varying) const {
  const StageVariable& variable = *varying.variable;
  std::vector<std::vector<Word>> all;
  if (module_[variable.value].has(Flag::RelaxedPrecision)) {
    all.push_back({static_cast<Word>(spv::Decoration::RelaxedPrecision)});
  }
  module_.for_each_annotation(variable.value, [&](Value annotation) {
    const Inst& inst = module_[annotation];
    if (inst.op != Op::Decorate && inst.op != Op::DecorateId) return;
    if (says_only_where(inst.literal_as<spv::Decoration>(0))) return;
    all.emplace_back(inst.literals().begin(), inst.literals().end());
    for (const Value operand : inst.ids()) all.back().push_back(operand.index);
  });
  std::ranges::sort(all);
  return all;
}

void Side::add_to(VaryingCount& count) const {
  std::set<std::pair<bool, uint32_t>> locations;
  for (const auto& [key, occupant] : occupants_) locations.emplace(key.first, key.second / slots_per_location);
  count.variables += static_cast<uint32_t>(varyings_.size());
  count.components += static_cast<uint32_t>(occupants_.size());
  count.locations += static_cast<uint32_t>(locations.size());
}

}  // namespace hone::stages
