// Cuts off the last members of a struct, or the last elements of an array, where no code gets at them.
//
//   in vec4 a[8];  use(a[2])      =>      in vec4 a[3];  use(a[2])
//
// What stays keeps its indices and its locations, so only the variable's type changes. An array between two stages
// stays whole: the other stage may index it at run time, and the two types have to match.
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/types.h"
#include "passes/interface/conversions.h"
#include "passes/interface/stage_interface.h"

namespace hone {
namespace {

bool speaks_of_member(const Inst& annotation) {
  return annotation.op == Op::MemberName || annotation.op == Op::MemberDecorate ||
         annotation.op == Op::MemberDecorateString || annotation.op == Op::MemberDecorateIdEXT;
}

bool may_lose_parts(const Module& module, const StageVariable& variable) {
  using enum spv::ExecutionModel;
  const spv::ExecutionModel model = variable.model;
  if (model != Vertex && model != TessellationControl && model != TessellationEvaluation && model != Geometry &&
      model != Fragment) {
    return false;
  }
  if (variable.is_opaque || variable.initializer || built_in(module, variable.value)) return false;
  for (const spv::Decoration decoration :
       {spv::Decoration::Patch, spv::Decoration::Offset, spv::Decoration::Sample, spv::Decoration::PassthroughNV}) {
    if (has_anywhere(module, variable.value, decoration)) return false;
  }
  const Op op = module.op(variable.per_vertex);
  return op == Op::TypeStruct || (op == Op::TypeArray && model == (variable.is_output ? Fragment : Vertex));
}

uint32_t needed_parts(const Module& module, const StageInterface& surveyed, const StageVariable& variable) {
  const uint32_t count = member_count(module, variable.per_vertex);
  uint32_t needed = 1;
  for (const StageAccess& access : surveyed.accesses(variable)) {
    if (access.kind == StageAccess::Debug) continue;
    const std::span<const Value> path = surveyed.inner_path(variable, access);
    const uint64_t position = path.empty() ? count : integer_value(module, path.front()).value_or(count);
    if (position >= count) return count;
    needed = std::max(needed, static_cast<uint32_t>(position) + 1);
  }
  return needed;
}

/// The variable stays where it is among the globals, since debug information further on may name it.
void declare_before(Module& module, Value variable, Value global) {
  Value* const position = std::ranges::find(module.globals, variable);
  Value* const found = std::find(position, module.globals.end(), global);
  if (found != module.globals.end()) std::rotate(position, found, found + 1);
}

void keep_first_parts(Module& module, const StageVariable& variable, uint32_t count) {
  const auto declare_like = [&](Type model, Ids operands) {
    const Type type = module.clone(model);
    module.rewrite(type, module.op(model), operands, module[model].literals());
    module.add_global(type);
    declare_before(module, variable.value, type);
    return type;
  };
  const Inst& old = module[variable.per_vertex];
  Type type{};
  if (old.op == Op::TypeStruct) {
    type = declare_like(variable.per_vertex, old.ids().first(count));
    module.remove_annotations_if(type,
                                 [&](const Inst& inst) { return speaks_of_member(inst) && inst.literal(0) >= count; });
  } else {
    const Value length = scalar_constant(module, module.type(old.id(1)), count);
    declare_before(module, variable.value, length);
    type = declare_like(variable.per_vertex, {old.id(0), length});
  }
  if (variable.is_arrayed) type = declare_like(variable.type, {type, module[variable.type].id(1)});
  module.set_type(variable.value, declare_like(module.type(variable.value), {type}));
}

template <class Predicate>
void remove_last_parts(Module& module, Predicate is_chosen) {
  const StageInterface surveyed(module);
  for (const StageVariable& variable : surveyed.variables()) {
    if (!is_chosen(variable) || !may_lose_parts(module, variable)) continue;
    const uint32_t needed = needed_parts(module, surveyed, variable);
    if (needed < member_count(module, variable.per_vertex)) keep_first_parts(module, variable, needed);
  }
}

}  // namespace

void check_input_component_scope(std::string_view value) {
  if (value != "any-stage") throw InputError("--eliminate-dead-input-components takes no value but 'any-stage'");
}

void remove_dead_input_components(Module& module, const Request& request) {
  remove_last_parts(module, [&](const StageVariable& variable) {
    return !variable.is_output && (!request.value.empty() || variable.model == spv::ExecutionModel::Vertex);
  });
}

void remove_dead_output_components(Module& module, const Request& /*request*/) {
  remove_last_parts(module, [](const StageVariable& variable) { return variable.is_output; });
}

}  // namespace hone
