// The conversions that take resources apart by spirv-opt's rules for names and bindings.
//
//   texture t[2][3] at 4     =>     t[6] at 4                                        legalize-multidim-array
//                            =>     "t[0][0]" at 4, "t[0][1]" at 5 ... "t[1][2]" at 9     the scalar replacements
#include "passes/descriptors/arguments.h"
#include "passes/descriptors/conversions.h"
#include "passes/descriptors/parts.h"

namespace hone::descriptors {
namespace {

bool is_struct_of_resources(const Module& module, Type type) {
  using enum spv::Decoration;
  return module.op(type) == Op::TypeStruct && !has_decoration(module, type, Block) &&
         !has_decoration(module, type, BufferBlock) && !any_member_has(module, type, Offset);
}

Cut merge_arrays(const Module& module, Value /*variable*/, Type type) {
  return is_array_type(module, type) ? Cut::Merge : Cut::Keep;
}

Cut split_arrays(const Module& module, Value /*variable*/, Type type) {
  return module.op(type) == Op::TypeArray ? Cut::Split : Cut::Keep;
}

Cut split_structs(const Module& module, Value variable, Type type) {
  while (module.op(type) == Op::TypeArray) type = module[type].id(0);
  const bool holds_handles = storage_of(module, variable) == spv::StorageClass::UniformConstant;
  return holds_handles && is_struct_of_resources(module, type) ? Cut::Split : Cut::Keep;
}

Cut split_both(const Module& module, Value variable, Type type) {
  return module.op(type) == Op::TypeArray ? Cut::Split : split_structs(module, variable, type);
}

/// Each resource inside a variable takes the next binding, be it used or not.
class BindingCounter {
 public:
  explicit BindingCounter(Module& module) : module_(module), counts_(module) {
    for (const Value global : module.globals) {
      const Inst& inst = module[global];
      uint64_t count = 1;
      if (inst.op == Op::TypeArray) {
        const uint64_t length = member_count(module, global);
        count = length != 0 ? length * counts_[inst.id(0)] : unknown;
      } else if (is_struct_of_resources(module, global)) {
        count = members_before(global, member_count(module, global));
      }
      counts_.set(global, static_cast<uint32_t>(std::min(count, unknown)));
    }
  }

  Word binding(const Parts& parts, PartId leaf) const {
    const Value variable = parts[leaf].variable;
    uint64_t number = decoration_number(module_, variable, spv::Decoration::Binding).value_or(0);
    for (PartId id = leaf; parts[id].parent; id = parts[id].parent) {
      const Type whole = parts[parts[id].parent].type;
      const uint32_t step = parts[id].step;
      number += is_array_type(module_, whole) ? uint64_t{step} * counts_[parts[id].type] : members_before(whole, step);
      if (number >= unknown) refuse(module_, variable, "the binding of a part is too high, or depends on a length");
    }
    return static_cast<Word>(number);
  }

 private:
  static constexpr uint64_t unknown = UINT32_MAX;

  uint64_t members_before(Type type, uint32_t member) const {
    uint64_t count = 0;
    for (const Type earlier : module_[type].ids().first(member)) count += counts_[earlier];
    return count;
  }

  Module& module_;
  ValueMap<uint32_t> counts_;
};

void replace_scalars(Module& module, const Request& request, CutRule rule, std::string_view conversion) {
  Vector<Value> variables = resources_of(module);
  variables.erase_if([&](Value variable) {
    return !slot_of(module, variable) || rule(module, variable, content_type(module, variable)) == Cut::Keep;
  });
  if (variables.empty()) return;
  ResourceEditor editor(module);
  bind_resource_arguments(editor, variables, may_span_parts);
  Parts parts(editor, rule);
  for (const Value variable : variables) parts.add_root(variable);
  if (request.preserve.bindings || request.preserve.interface_variables) {
    for (const PartId leaf : parts.all_leaves()) parts.home(leaf);
  }
  redirect_to_parts(parts, false);

  const BindingCounter counter(module);
  for (const PartId leaf : parts.housed()) {
    set_decoration(module, parts[leaf].home, spv::Decoration::Binding, counter.binding(parts, leaf));
    request.result.interface_map.push_back(parts.entry(leaf, conversion));
  }
  editor.finish(request.preserve);
}

}  // namespace
}  // namespace hone::descriptors

namespace hone {

void legalize_multidim_array(Module& module, const Request& request) {
  using namespace descriptors;
  Vector<Value> variables = resources_of(module);
  variables.erase_if([&](Value variable) {
    const Type type = content_type(module, variable);
    return !slot_of(module, variable) || !is_array_type(module, type) || !is_array_type(module, module[type].id(0));
  });
  if (variables.empty()) return;
  ResourceEditor editor(module);
  bind_resource_arguments(editor, variables, may_span_parts);
  Parts parts(editor, merge_arrays);
  for (const Value variable : variables) parts.add_root(variable);
  for (const PartId leaf : parts.all_leaves()) {
    parts.home(leaf);
    request.result.interface_map.push_back(parts.entry(leaf, "legalize-multidim-array"));
  }
  redirect_to_parts(parts, false);
  editor.finish(request.preserve);
}

void split_descriptors(Module& module, const Request& request) {
  descriptors::replace_scalars(module, request, descriptors::split_both, "descriptor-scalar-replacement");
}

void split_descriptor_arrays(Module& module, const Request& request) {
  descriptors::replace_scalars(module, request, descriptors::split_arrays, "descriptor-array-scalar-replacement");
}

void split_descriptor_structs(Module& module, const Request& request) {
  descriptors::replace_scalars(module, request, descriptors::split_structs, "descriptor-composite-scalar-replacement");
}

}  // namespace hone
