#include "passes/descriptors/resource_editor.h"

#include "passes/descriptors/resources.h"
#include "passes/interface/entry_points.h"

namespace hone::descriptors {
namespace {

constexpr uint32_t max_global_variables = 65535;  // SPIR-V's limit

}  // namespace

ResourceEditor::ResourceEditor(Module& module)
    : module_(module), types_(module.arena(), 16), retired_(module.arena()), successors_(module), heirs_(module) {
  for (const Value global : module.globals) {
    const Inst& inst = module[global];
    if (inst.has(Flag::Erased)) continue;
    variable_count_ += is_variable(inst.op) ? 1 : 0;
    const bool is_unique = inst.op == Op::TypeSampler || inst.op == Op::TypeSampledImage || inst.op == Op::TypeFunction;
    if (is_unique || (is_array_type(module, global) && !inst.has(Flag::Decorated))) slot(inst.op, inst.ids()) = global;
  }
}

Type& ResourceEditor::slot(Op op, Ids operands) {
  return types_.find(hash_instruction(op, {}, operands, {}), [&](Type type) {
    return module_.op(type) == op && same_operands<Value>(module_[type].ids(), operands);
  });
}

Type ResourceEditor::type(Op op, Ids operands) {
  Type& found = slot(op, operands);
  if (!found) {
    found = module_.create(op, {}, operands);
    module_.add_global(found);
  }
  return found;
}

Type ResourceEditor::array_of(Type element, Value length) {
  return length ? type(Op::TypeArray, {element, length}) : type(Op::TypeRuntimeArray, {element});
}

Type ResourceEditor::reshape(Type shape, Type element) {
  Vector<Value> lengths(module_.arena());
  for (; is_array_type(module_, shape); shape = module_[shape].id(0)) {
    lengths.push_back(module_.op(shape) == Op::TypeArray ? module_[shape].id(1) : Value{});
  }
  for (const Value length : reversed(lengths)) element = array_of(element, length);
  return element;
}

Type ResourceEditor::pointer_to(spv::StorageClass storage, Type type) {
  return module_.intern(Op::TypePointer, {}, {type}, {static_cast<Word>(storage)});
}

Value ResourceEditor::add_variable(Value model, Type type) {
  if (++variable_count_ > max_global_variables) refuse(module_, model, "the module would have too many variables");
  const Value variable = module_.clone(model);
  module_.set_type(variable, pointer_to(storage_of(module_, model), type));
  module_.set_flags(variable, module_[variable].flags - Flags{Flag::Localized, Flag::Referenced});
  module_.set_location(variable, module_.location(model));
  module_.add_global(variable);
  return variable;
}

void ResourceEditor::retire(Value variable) {
  const Inst& inst = module_[variable];
  if (inst.op != Op::Variable || !pointee(module_, inst.type)) refuse(module_, variable, "its pointer is untyped");
  if (!inst.ids().empty()) refuse(module_, variable, "it has an initializer");
  if (has_decoration(module_, variable, spv::Decoration::LinkageAttributes))
    refuse(module_, variable, "other modules link to it");
  retired_.push_back(variable);
}

void ResourceEditor::update_entry_point(Value entry_point) {
  Vector<Value> listed(module_.arena());
  ValueSet is_retired(module_);
  ValueSet is_listed(module_);
  for (const Value variable : retired_) is_retired.insert(variable);
  for (const Value variable : listed_variables(module_, entry_point)) {
    if (!is_retired.contains(variable)) listed.push_back(variable);
    const uint32_t start = listed.size();
    for (const Value successor : successors_[variable]) {
      if (is_listed.insert(successor)) listed.push_back(successor);
    }
    std::reverse(listed.begin() + start, listed.end());
  }
  set_listed_variables(module_, entry_point, listed);
}

void ResourceEditor::pass_to_heirs() {
  const auto pass_on = [&](Value user) {
    if (std::ranges::none_of(module_[user].ids(), [&](Value id) { return bool(heirs_[id]); })) return false;
    for (Value& id : module_.ids_to_fill(user)) id = heirs_[id] ? heirs_[id] : id;
    return true;
  };
  // A description has to follow its variable, and nothing names it in turn.
  Vector<Value> descriptions(module_.arena());
  module_.globals.erase_if([&](Value global) {
    const Inst& inst = module_[global];
    if (is_variable(inst.op)) module_.for_each_annotation(global, pass_on);
    const bool moves =
        inst.op == Op::DebugInfo && inst.literal_as<spv::DebugOp>(0) == spv::DebugOp::GlobalVariable && pass_on(global);
    if (moves) descriptions.push_back(global);
    return moves;
  });
  module_.globals.append(descriptions);
}

void ResourceEditor::finish(Preserve preserve) {
  for (const Value entry_point : entry_points_of(module_)) update_entry_point(entry_point);
  pass_to_heirs();
  for (const Value variable : retired_) {
    remove_decoration(module_, variable, spv::Decoration::DescriptorSet);
    remove_decoration(module_, variable, spv::Decoration::Binding);
    module_.add_flags(variable, {Flag::Localized});
  }
  module_.note_change();
  for (Function* function : module_.functions()) function->sweep();
  remove_unused_globals(module_, {GlobalKind::DataType, GlobalKind::LocalizedVariable}, preserve);
  for (const Value variable : retired_) {
    if (!module_.is_freed(variable)) refuse(module_, variable, "another declaration names it");
  }
}

}  // namespace hone::descriptors
