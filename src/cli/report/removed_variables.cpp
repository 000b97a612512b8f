#include "cli/report/removed_variables.h"

#include <set>
#include <tuple>

#include "ir/decorations.h"
#include "ir/names.h"
#include "ir/types.h"

namespace hone::cli {
namespace {

using Kind = InterfaceEntry::Kind;

/// All that the outside knows a variable by.
auto slot_of(Kind kind, const InterfacePlace& place) {
  if (kind != Kind::Input && kind != Kind::Output) kind = Kind::Resource;
  return std::tuple(kind, place.set.value_or(0), place.binding, place.location, place.component.value_or(0),
                    place.built_in);
}

using Slot = decltype(slot_of({}, {}));

/// A block whose members have the locations has none itself.
bool has_slot(const InterfacePlace& place) { return place.binding || place.location || place.built_in; }

InterfacePlace place_of(const Module& module, Value variable) {
  const auto number = [&](spv::Decoration decoration) {
    const Inst* const found = find_decoration(module, variable, decoration);
    return found && found->literals().size() > 1 ? std::optional(found->literal(1)) : std::nullopt;
  };
  using enum spv::Decoration;
  InterfacePlace place{name_of(module, variable), number(DescriptorSet), number(Binding),
                       number(Location),          number(Component),     number(BuiltIn)};
  // A block need not have a name of its own.
  if (place.name.empty()) place.name = name_of(module, without_arrays(module, pointee(module, module.type(variable))));
  return place;
}

/// Calls `visit(id, kind, place)`.
template <class Visit>
void for_each_interface_variable(const Module& module, Visit visit) {
  for (const Value global : module.globals) {
    if (!is_variable(module.op(global))) continue;
    const auto storage = module[global].literal_as<spv::StorageClass>(0);
    const Kind kind = storage == spv::StorageClass::Input    ? Kind::Input
                      : storage == spv::StorageClass::Output ? Kind::Output
                                                             : Kind::Resource;
    if (kind != Kind::Resource || has_decoration(module, global, spv::Decoration::Binding))
      visit(module.source_id(global), kind, place_of(module, global));
  }
}

}  // namespace

RemovedVariables find_removed_variables(const Module& input, const Module& output,
                                        std::span<const InterfaceEntry> moved) {
  std::set<Word> kept_ids;
  std::set<Slot> kept_slots;  // one of several variables in a slot can go, and free nothing
  for_each_interface_variable(output, [&](Word id, Kind kind, const InterfacePlace& place) {
    kept_ids.insert(id);
    kept_slots.insert(slot_of(kind, place));
  });
  for (const InterfaceEntry& entry : moved) kept_slots.insert(slot_of(entry.kind, entry.from));

  RemovedVariables removed;
  for_each_interface_variable(input, [&](Word id, Kind kind, const InterfacePlace& place) {
    if (kept_ids.contains(id) || (has_slot(place) && kept_slots.contains(slot_of(kind, place)))) return;
    (kind == Kind::Input ? removed.inputs : kind == Kind::Output ? removed.outputs : removed.bindings).push_back(place);
  });
  return removed;
}

}  // namespace hone::cli
