#include "passes/interface/stage_interface.h"

#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/names.h"
#include "ir/types.h"
#include "ir/walks.h"
#include "passes/interface/entry_points.h"

namespace hone {
namespace {

bool is_mesh_stage(spv::ExecutionModel model) {
  return model == spv::ExecutionModel::MeshEXT || model == spv::ExecutionModel::MeshNV;
}

bool belongs_to_a_vertex(spv::BuiltIn which) {
  using enum spv::BuiltIn;
  return which == Position || which == PointSize || which == ClipDistance || which == CullDistance;
}

bool has_vertex_array(const Module& module, const StageVariable& variable, spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  if (module.op(variable.type) != Op::TypeArray) return false;
  if (is_mesh_stage(model)) return variable.is_output;
  if (model == Fragment) return has_anywhere(module, variable.value, spv::Decoration::PerVertexKHR);
  const bool sees_many =
      model == TessellationControl || (!variable.is_output && (model == TessellationEvaluation || model == Geometry));
  const std::optional<spv::BuiltIn> which = built_in(module, variable.value);
  return sees_many &&
         (which ? belongs_to_a_vertex(*which) : !has_anywhere(module, variable.value, spv::Decoration::Patch));
}

/// None if the index does not fit the type.
Type indexed_type(const Module& module, Type type, Value index) {
  if (module.op(module.type(index)) != Op::TypeInt) return {};
  switch (module.op(type)) {
    case Op::TypeStruct: return member_type(module, type, integer_value(module, index).value_or(UINT64_MAX));
    case Op::TypeArray:
    case Op::TypeMatrix:
    case Op::TypeVector: return module[type].id(0);
    default: return {};
  }
}

bool passes_pointer_on(Op op) { return is_access_chain(op) || op == Op::CopyObject; }

}  // namespace

StageInterface::StageInterface(Module& module)
    : module_(module),
      variables_(module.arena()),
      accesses_(module.arena()),
      indices_(module.arena()),
      pointers_(module.arena(), 1),
      pointer_numbers_(module) {
  for (const Value entry_point : entry_points_of(module)) {
    for (const Value variable : listed_variables(module, entry_point)) {
      note_listing(variable, execution_model(module, entry_point));
    }
  }
  if (variables_.empty()) return;
  note_global_users();
  // A walk of its own, since a phi can name a chain ahead.
  for_each_instruction(module, [&](const Function& /*function*/, Value value) {
    if (passes_pointer_on(module.op(value))) note_chain(value);
  });
  collect_accesses();
}

void StageInterface::note_listing(Value value, spv::ExecutionModel model) {
  const Inst& inst = module_[value];
  if (!is_variable(inst.op) || inst.has(Flag::Localized)) return;
  const auto storage = inst.literal_as<spv::StorageClass>(0);
  if (storage != spv::StorageClass::Input && storage != spv::StorageClass::Output) return;
  // That is memory which a task shader hands on, with offsets and without locations.
  if (has_anywhere(module_, value, spv::Decoration::PerTaskNV)) return;

  if (pointer_numbers_[value] == 0) {
    StageVariable fresh{.value = value, .type = pointee(module_, inst.type), .model = model};
    fresh.is_output = storage == spv::StorageClass::Output;
    fresh.is_arrayed = has_vertex_array(module_, fresh, model);
    fresh.per_vertex = fresh.is_arrayed ? module_[fresh.type].id(0) : fresh.type;
    fresh.is_opaque = inst.op != Op::Variable || !fresh.type || !is_pointer_to(module_, inst.type, storage) ||
                      is_exported(module_, value);
    if (!fresh.is_opaque && !inst.ids().empty()) fresh.initializer = inst.id(0);
    pointer_numbers_.set(value, pointers_.size());
    pointers_.push_back({variables_.size(), fresh.type, 0, 0});
    variables_.push_back(fresh);
  }
  StageVariable& variable = variables_[pointers_[pointer_numbers_[value]].variable];
  variable.is_opaque |= variable.is_arrayed != has_vertex_array(module_, variable, model);
  variable.is_shared |=
      variable.is_output && (model == spv::ExecutionModel::TessellationControl || is_mesh_stage(model));
}

void StageInterface::note_global_users() {
  for (const Vector<Value>* list : {&module_.globals, &module_.epilogue}) {
    for (const Value global : *list) {
      const Inst& inst = module_[global];
      if (inst.op == Op::DebugInfo) continue;
      for (const Value operand : inst.ids()) {
        if (const uint32_t number = pointer_numbers_[operand]) variables_[pointers_[number].variable].is_opaque = true;
      }
    }
  }
}

void StageInterface::note_chain(Value chain) {
  const std::span<const Value> operands = module_.operands(chain);
  const uint32_t base = pointer_numbers_[operands.front()];
  if (base == 0) return;
  Pointer pointer = pointers_[base];
  for (const Value index : operands.subspan(1)) pointer.type = indexed_type(module_, pointer.type, index);
  const bool fits = pointer.type && pointer.type == pointee(module_, module_.type(chain));
  if (fits && pointer.path_size + operands.size() <= max_indices) {
    const uint32_t start = indices_.size();
    for (uint32_t i = 0; i < pointer.path_size; ++i) indices_.push_back(indices_[pointer.path_start + i]);
    indices_.append(operands.subspan(1));
    pointer = {pointer.variable, pointer.type, start, indices_.size() - start};
  } else {
    variables_[pointer.variable].is_opaque = true;
  }
  pointer_numbers_.set(chain, pointers_.size());
  pointers_.push_back(pointer);
}

StageAccess::Kind StageInterface::classify_use(Value user, uint32_t operand, const Pointer& pointer) {
  const Inst& inst = module_[user];
  const auto provided = [&](bool fits, StageAccess::Kind kind) {
    variables_[pointer.variable].is_opaque |= !fits;
    return kind;
  };
  if (is_debug(inst.op)) return StageAccess::Debug;
  if (passes_pointer_on(inst.op) && operand == 0) return StageAccess::Chain;
  if ((inst.op == Op::Load || is_interpolation(inst.op)) && operand == 0) {
    return provided(inst.type == pointer.type, StageAccess::Read);
  }
  if (inst.op == Op::Store && operand == 0)
    return provided(module_.type(inst.id(1)) == pointer.type, StageAccess::Write);
  if (inst.op == Op::CopyMemory && operand < 2) {
    const bool fits = pointee(module_, module_.type(inst.id(1 - operand))) == pointer.type;
    return provided(fits, operand == 0 ? StageAccess::Write : StageAccess::Read);
  }
  // What yields or stores a pointer has further users.
  const Op result = module_.op(inst.type);
  const bool leaks = result == Op::TypePointer || result == Op::TypeUntypedPointerKHR || inst.op == Op::Phi ||
                     inst.op == Op::Store || is_variable(inst.op) || passes_pointer_on(inst.op);
  return provided(!leaks, StageAccess::Other);
}

void StageInterface::collect_accesses() {
  Vector<StageAccess> found(module_.arena());
  Vector<uint32_t> owners(module_.arena());
  for_each_instruction(module_, [&](const Function& /*function*/, Value user) {
    const std::span<const Value> operands = module_.operands(user);
    for (uint32_t operand = 0; operand < operands.size(); ++operand) {
      const uint32_t number = pointer_numbers_[operands[operand]];
      if (number == 0) continue;
      const StageAccess::Kind kind = classify_use(user, operand, pointers_[number]);
      const Pointer& pointer = pointers_[kind == StageAccess::Chain ? pointer_numbers_[user] : number];
      found.push_back({user, operand, pointer.type, kind, pointer.path_start, pointer.path_size});
      owners.push_back(pointer.variable);
      ++variables_[pointer.variable].access_count;
    }
  });

  uint32_t start = 0;
  for (StageVariable& variable : variables_) {
    variable.first_access = start;
    start += std::exchange(variable.access_count, 0);
  }
  accesses_.resize(found.size());
  for (uint32_t i = 0; i < found.size(); ++i) {
    StageVariable& variable = variables_[owners[i]];
    accesses_[variable.first_access + variable.access_count++] = found[i];
  }
}

bool is_interpolation(Op op) {
  return op == Op::GlslInterpolateAtCentroid || op == Op::GlslInterpolateAtSample || op == Op::GlslInterpolateAtOffset;
}

bool has_anywhere(const Module& module, Value variable, spv::Decoration decoration) {
  return has_decoration(module, variable, decoration) ||
         any_member_has(module, without_arrays(module, pointee(module, module.type(variable))), decoration);
}

void refuse_stage_variable(const Module& module, const char* verb, const StageVariable& variable,
                           const std::string& reason) {
  // A block without an instance name goes by that of its type.
  std::string label = name_of(module, variable.value);
  if (label.empty()) label = name_of(module, without_arrays(module, variable.type));
  label = label.empty() ? '%' + std::to_string(module.source_id(variable.value)) : '\'' + label + '\'';
  throw InputError(std::string("cannot ") + verb + (variable.is_output ? " the output " : " the input ") + label +
                   ": " + reason);
}

}  // namespace hone
