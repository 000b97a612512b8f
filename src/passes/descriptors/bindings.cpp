// The conversions that change nothing but numbers of sets and bindings.
//
//   image at binding 1, sampler at binding 1      =>      image at binding 1, sampler at binding 2
//
// No code names these numbers. The application has to bind by the new ones.
#include <tuple>

#include "ir/users.h"
#include "passes/descriptors/conversions.h"
#include "passes/descriptors/resources.h"
#include "passes/interface/entry_points.h"

namespace hone {
namespace {

/// The order in which variables get their bindings. Where an image and a sampler share one, the sampler gives way.
struct Claimant {
  Word set;
  Word binding;
  bool is_sampler;
  Word id;
  uint32_t position;
  Value variable;

  auto rank() const { return std::tuple(set, binding, is_sampler, id, position); }
};

Vector<Claimant> claimants_in_order(const Module& module) {
  Vector<Claimant> all(module.arena());
  for (const Value variable : descriptors::resources_of(module)) {
    const std::optional<DescriptorSlot> slot = descriptors::slot_of(module, variable);
    if (!slot) continue;
    const bool is_sampler = module.op(descriptors::element_type(module, variable)) == Op::TypeSampler;
    const Word id = module.source_id(variable) != 0 ? module.source_id(variable) : UINT32_MAX;
    all.push_back({slot->set, slot->binding, is_sampler, id, all.size(), variable});
  }
  std::ranges::sort(all, {}, &Claimant::rank);
  return all;
}

void move_variable(Module& module, Value variable, spv::Decoration decoration, Word number, std::string_view conversion,
                   Result& result) {
  InterfacePlace from = descriptors::place_of(module, variable);
  descriptors::set_decoration(module, variable, decoration, number);
  result.interface_map.push_back(descriptors::whole_move(module, conversion, std::move(from), variable));
}

}  // namespace

// One sweep is enough: all entry points see their variables in the same order, and each only has to lie above those
// before it.
void resolve_binding_conflicts(Module& module, const Request& request) {
  const Vector<Claimant> claimants = claimants_in_order(module);
  Users entry_points(module);
  for (const Value entry_point : entry_points_of(module)) {
    const StaticUses uses(module, entry_point);
    for (const Value variable : uses.variables) entry_points.add(variable, entry_point);
  }

  ValueMap<uint32_t> lowest_free(module);  // for each entry point, in the set at hand
  for (uint32_t i = 0; i < claimants.size(); ++i) {
    const Claimant& claimant = claimants[i];
    if (i > 0 && claimant.set != claimants[i - 1].set) lowest_free.clear();
    Word binding = claimant.binding;
    for (const Value user : entry_points[claimant.variable]) binding = std::max(binding, lowest_free[user]);
    if (binding == UINT32_MAX) descriptors::refuse(module, claimant.variable, "its binding is too high");
    for (const Value user : entry_points[claimant.variable]) lowest_free.set(user, binding + 1);
    if (binding == claimant.binding) continue;
    move_variable(module, claimant.variable, spv::Decoration::Binding, binding, "resolve-binding-conflicts",
                  request.result);
  }
}

void check_set_pair(std::string_view value) {
  if (descriptors::parse_pair(value)) return;
  throw InputError("--switch-descriptorset takes two sets as FROM:TO, not '" + std::string(value) + "'");
}

void switch_descriptorset(Module& module, const Request& request) {
  const auto [from, to] = *descriptors::parse_pair(request.value);
  if (from == to) return;
  for (const Value variable : descriptors::resources_of(module)) {
    if (decoration_number(module, variable, spv::Decoration::DescriptorSet) != from) continue;
    move_variable(module, variable, spv::Decoration::DescriptorSet, to, "switch-descriptorset", request.result);
  }
}

}  // namespace hone
