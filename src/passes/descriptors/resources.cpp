#include "passes/descriptors/resources.h"

#include "support/parse_number.h"

namespace hone::descriptors {

Type content_type(const Module& module, Value variable) {
  const Inst& inst = module[variable];
  if (inst.op == Op::Variable) return pointee(module, inst.type);
  return inst.ids().empty() ? Type{} : inst.id(0);
}

Vector<Value> resources_of(const Module& module) {
  using enum spv::StorageClass;
  Vector<Value> found(module.arena());
  if (!module.has(Feature::Structured)) return found;
  for (const Value global : module.globals) {
    if (!is_variable(module.op(global)) || module[global].has(Flag::Erased)) continue;
    const spv::StorageClass storage = storage_of(module, global);
    const bool is_resource = storage == UniformConstant || storage == Uniform || storage == StorageBuffer ||
                             has_decoration(module, global, spv::Decoration::DescriptorSet);
    if (is_resource) found.push_back(global);
  }
  return found;
}

void remove_decoration(Module& module, Value object, spv::Decoration decoration) {
  if (!has_decoration(module, object, decoration)) return;
  module.remove_annotations_if(object, [&](const Inst& inst) {
    return inst.op == Op::Decorate && inst.literal_as<spv::Decoration>(0) == decoration;
  });
  module.note_change();
}

void set_decoration(Module& module, Value object, spv::Decoration decoration, Word value) {
  bool is_set = false;
  module.for_each_annotation(object, [&](Value annotation) {
    const Inst& inst = module[annotation];
    if (inst.op != Op::Decorate || inst.literal_as<spv::Decoration>(0) != decoration) return;
    module.literals_to_fill(annotation).back() = value;
    is_set = true;
  });
  if (!is_set) module.annotate(object, module.create(Op::Decorate, {}, {}, {static_cast<Word>(decoration), value}));
  module.note_change();
}

std::optional<DescriptorSlot> slot_of(const Module& module, Value variable) {
  const std::optional<Word> set = decoration_number(module, variable, spv::Decoration::DescriptorSet);
  const std::optional<Word> binding = decoration_number(module, variable, spv::Decoration::Binding);
  return set && binding ? std::optional(DescriptorSlot{*set, *binding}) : std::nullopt;
}

void set_slot(Module& module, Value variable, DescriptorSlot slot) {
  set_decoration(module, variable, spv::Decoration::DescriptorSet, slot.set);
  set_decoration(module, variable, spv::Decoration::Binding, slot.binding);
}

void rename(Module& module, Value object, std::string_view name) {
  module.remove_annotations_if(object, [](const Inst& inst) { return inst.op == Op::Name; });
  set_name(module, object, name);
}

std::string describe(const Module& module, Value variable) {
  if (const std::string name = name_of(module, variable); !name.empty()) return "'" + name + "'";
  const std::optional<DescriptorSlot> slot = slot_of(module, variable);
  if (module.source_id(variable) != 0 || !slot) return "%" + std::to_string(module.source_id(variable));
  return "at set " + std::to_string(slot->set) + ", binding " + std::to_string(slot->binding);
}

void refuse(const Module& module, Value variable, std::string_view why) {
  throw InputError("cannot convert the variable " + describe(module, variable) + ": " + std::string(why));
}

void refuse_use(const Module& module, Value variable, Value user) {
  const Op op = module.op(user);
  const bool is_copied = op == Op::Store || op == Op::CopyMemory || op == Op::ReturnValue;
  refuse(module, variable,
         "it is an operand of Op" + std::string(name(op)) + (is_copied ? " (try --legalize-hlsl)" : ""));
}

InterfacePlace place_of(const Module& module, Value variable) {
  return {.name = name_of(module, variable),
          .set = decoration_number(module, variable, spv::Decoration::DescriptorSet),
          .binding = decoration_number(module, variable, spv::Decoration::Binding),
          .location = decoration_number(module, variable, spv::Decoration::Location)};
}

void locate(const Module& module, InterfaceEntry& entry, Value to, Vector<uint32_t> lengths, Type type) {
  entry.to = place_of(module, to);
  for (; is_array_type(module, type); type = module[type].id(0)) {
    entry.path.push_back(InterfaceEntry::every_element);
    lengths.push_back(member_count(module, type));
  }
  entry.strides.resize(lengths.size());
  for (uint32_t i = lengths.size(); i-- > 0; entry.count *= lengths[i]) entry.strides[i] = entry.count;
}

InterfaceEntry whole_move(const Module& module, std::string_view conversion, InterfacePlace from, Value to) {
  InterfaceEntry entry{.conversion = std::string(conversion), .from = std::move(from)};
  locate(module, entry, to, Vector<uint32_t>(module.arena()), content_type(module, to));
  return entry;
}

std::optional<std::pair<uint32_t, uint32_t>> parse_pair(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::optional<uint32_t> first = parse_number(text.substr(0, colon));
  const std::optional<uint32_t> second = parse_number(text.substr(colon + 1));
  return first && second ? std::optional(std::pair(*first, *second)) : std::nullopt;
}

}  // namespace hone::descriptors
