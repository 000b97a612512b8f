#include "passes/interface/distances.h"

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "passes/interface/entry_points.h"

namespace hone {
namespace {

Vector<Value> hand_over_points_of(Module& module, Value entry_point, bool is_output) {
  Vector<Value> points(module.arena());
  const StaticUses reached(module, entry_point);
  const Function& main = *reached.functions.front();
  if (!is_output) {
    if (main.has_body()) points.push_back(main.body(main.entry()));
    return points;
  }
  const bool emits = execution_model(module, entry_point) == spv::ExecutionModel::Geometry;
  for (const Function* function : std::span(reached.functions).first(emits ? reached.functions.size() : 1)) {
    for (const Block* block : function->blocks()) {
      for (const Value value : function->instructions(block)) {
        const Op op = module.op(value);
        if (emits ? op == Op::EmitVertex || op == Op::EmitStreamVertex : is_return(op)) points.push_back(value);
      }
    }
  }
  return points;
}

}  // namespace

Distances::Distances(Module& module, const StageInterface& surveyed, bool initializer_is_use)
    : module_(module),
      surveyed_(surveyed),
      layout_(module),
      initializer_is_use_(initializer_is_use),
      arrays_(module.arena()),
      pairs_(module.arena()),
      uses_(module.arena()) {
  for (const StageVariable& variable : surveyed.variables()) find_arrays(variable);
  if (arrays_.empty()) return;
  for (const Value entry_point : entry_points_of(module)) find_uses(entry_point);
}

void Distances::find_arrays(const StageVariable& variable) {
  const auto note = [&](const Placement& place, std::optional<uint32_t> member, Type type) {
    if (place.built_in != spv::BuiltIn::ClipDistance && place.built_in != spv::BuiltIn::CullDistance) return;
    DistanceArray array{&variable, member, place.built_in == spv::BuiltIn::CullDistance, type, !variable.is_shared};
    if (variable.is_opaque) refuse(array, "not all of its uses can be followed");
    for (const StageAccess& access : surveyed_.accesses(variable)) {
      const Inst& user = module_[access.user];
      const bool needs_the_original =
          access.kind == StageAccess::Other || is_interpolation(user.op) || user.has(Flag::Volatile);
      if (needs_the_original && covers(array, access)) array.is_copyable = false;
    }
    arrays_.push_back(array);
  };
  const Placement whole = layout_.of_variable(variable);
  if (whole.built_in || module_.op(variable.per_vertex) != Op::TypeStruct) return note(whole, {}, variable.per_vertex);
  const Vector<Placement> members = layout_.of_members(whole, variable.per_vertex);
  for (uint32_t i = 0; i < members.size(); ++i) note(members[i], i, module_[variable.per_vertex].id(i));
}

bool Distances::covers(const DistanceArray& array, const StageAccess& access) const {
  const std::span<const Value> path = surveyed_.inner_path(*array.variable, access);
  return access.touches_memory() && (!array.member || path.empty() || integer_value(module_, path[0]) == *array.member);
}

void Distances::find_uses(Value entry_point) {
  ValueSet reached(module_);
  const StaticUses static_uses(module_, entry_point);
  for (const Function* function : static_uses.functions) reached.insert(function->declaration());
  for (const Value variable : listed_variables(module_, entry_point)) reached.insert(variable);

  for (const bool is_output : {false, true}) {
    Vector<DistanceArray*> used(module_.arena());
    for (DistanceArray& array : arrays_) {
      const StageVariable& variable = *array.variable;
      const auto is_use = [&](const StageAccess& access) {
        return covers(array, access) && reached.contains(module_.block(access.user)->function->declaration());
      };
      if (variable.is_output != is_output) continue;
      const bool is_initialized = initializer_is_use_ && variable.initializer && reached.contains(variable.value);
      if (!is_initialized && !std::ranges::any_of(surveyed_.accesses(variable), is_use)) continue;
      check_shape(array);
      used.push_back(&array);
      uses_.push_back({entry_point, &array});
    }
    if (!used.empty()) join(used);
  }
}

/// Entry points may share functions, so an array has one place for all of them.
void Distances::join(std::span<DistanceArray* const> used) {
  uint32_t number = pairs_.size();
  for (const DistanceArray* array : used) number = array->pair.value_or(number);
  if (number == pairs_.size()) pairs_.push_back({});
  const auto vertices = [&](const DistanceArray& array) {
    return array.variable->is_arrayed ? module_[array.variable->type].id(1) : Value{};
  };
  for (DistanceArray* array : used) {
    const DistanceArray*& seat = pairs_[number].arrays[array->is_cull ? 1 : 0];
    if (array->pair.value_or(number) != number || (seat && seat != array)) {
      refuse(*array, "its distances would have to go into two arrays, or share their place with others");
    }
    seat = array;
    array->pair = number;
  }
  const auto [clip, cull] = pairs_[number].arrays;
  if (!clip || !cull || vertices(*clip) == vertices(*cull)) return;
  const std::optional<uint64_t> count = integer_value(module_, vertices(*clip));
  if (!count || count != integer_value(module_, vertices(*cull))) {
    refuse(*cull, "the clip distances are for another number of vertices");
  }
}

Vector<Value> Distances::hand_over_points(const DistanceArray& array) const {
  Vector<Value> points(module_.arena());
  ValueSet is_user(module_);
  ValueSet is_point(module_);
  for (const DistanceUse& use : uses_) {
    if (use.array != &array) continue;
    is_user.insert(use.entry_point);
    for (const Value point : hand_over_points_of(module_, use.entry_point, array.variable->is_output)) {
      if (is_point.insert(point)) points.push_back(point);
    }
  }
  for (const Value entry_point : entry_points_of(module_)) {
    if (is_user.contains(entry_point) || !array.variable->is_output) continue;
    for (const Value point : hand_over_points_of(module_, entry_point, true)) {
      if (is_point.contains(point)) refuse(array, "an entry point without it emits its vertices in the same function");
    }
  }
  return points;
}

void Distances::check_shape(const DistanceArray& array) const {
  const Inst& element = module_[member_type(module_, array.type, 0)];
  if (module_.op(array.type) == Op::TypeArray && element.op == Op::Nop) {
    refuse(array, "a specialization constant sets the number of its distances");
  }
  const bool is_float = element.op == Op::TypeFloat && element.literals().size() == 1 && element.literal(0) == 32;
  if (module_.op(array.type) != Op::TypeArray || !is_float) refuse(array, "its distances are not an array of floats");
  if (member_count(module_, array.type) > max_distances) refuse(array, "it has too many distances");
}

}  // namespace hone
