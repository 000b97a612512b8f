#include "passes/legalize/references.h"

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/names.h"
#include "ir/preamble.h"
#include "ir/source_line.h"
#include "passes/debug/debug_values.h"

namespace hone {
namespace {

constexpr uint32_t max_descriptors_loaded = 1U << 14;

bool is_descriptor_load(const Module& module, Value value) {
  return module.op(value) == Op::Load &&
         is_pointer_to(module, module.type(module.operand(value, 0)), spv::StorageClass::UniformConstant);
}

/// Loads what lies at `path` in the aggregate that `whole` has loaded. None if the path leads nowhere.
Value load_part(Module& module, Builder builder, Value whole, std::span<const Word> path) {
  Type type = module.type(whole);
  Vector<Value> operands(module.arena(), 1, module.operand(whole, 0));
  for (const Word index : path) {
    type = member_type(module, type, index);
    if (!type) return {};
    operands.push_back(scalar_constant(module, uint_type(module), index));
  }
  const Type pointer = module.intern(Op::TypePointer, {}, {type}, {Word(spv::StorageClass::UniformConstant)});
  const Value chain = builder.emit(Op::AccessChain, pointer, operands);
  const Value load = builder.load(chain);
  const Flags flags = (module[whole].flags | module[operands[0]].flags) & Flags{Flag::NonUniform};
  module.add_flags(chain, flags);
  module.add_flags(load, flags);
  return load;
}

/// Searches breadth first, and prefers a variable to a named value. Data is followed only if no pointer or handle can
/// be.
std::string nearest_name(Module& module, Value start) {
  const auto is_opaque = [&](Value value) { return module[module.type(value)].has(Flag::Opaque); };
  const bool follows_data = std::ranges::none_of(module.operands(start), is_opaque);
  ValueSet seen(module);
  Vector<Value> found(module.arena(), 1, start);
  std::string name;
  for (uint32_t i = 0; i < found.size(); ++i) {
    const Value value = found[i];
    const std::string own = name_of(module, value);
    if (is_variable(module.op(value)))
      return own.empty() ? '%' + std::to_string(module.source_id(value)) : '\'' + own + '\'';
    if (name.empty() && !own.empty()) name = '\'' + own + '\'';
    for (const Value operand : module.operands(value)) {
      if ((follows_data || is_opaque(operand)) && !module.function(operand) && seen.insert(operand))
        found.push_back(operand);
    }
  }
  return name.empty() ? '%' + std::to_string(module.source_id(start)) : name;
}

std::string at_source_line(const Module& module, Value value) {
  const std::optional<SourceLine> place = source_line(module, value);
  return place ? " (at " + place->text() + ')' : "";
}

}  // namespace

ReferenceTypes::ReferenceTypes(Module& module, BufferPointers buffer_pointers)
    : module_(module),
      answers_(module),
      handles_are_data_(has_capability(module, spv::Capability::BindlessTextureNV)),
      buffer_pointers_are_data_(buffer_pointers == BufferPointers::AsCapabilitiesSay &&
                                module.has(Feature::VariableBufferPointers)) {}

bool ReferenceTypes::is_reference(Type type) const {
  const Inst& inst = module_[type];
  if (!inst.has(Flag::Opaque)) return false;
  if (inst.has(Flag::Handle)) return !handles_are_data_;
  if (inst.op != Op::TypePointer && inst.op != Op::TypeUntypedPointerKHR)
    return inst.op == Op::TypeAccelerationStructureKHR;
  switch (inst.literal_as<spv::StorageClass>(0)) {
    case spv::StorageClass::StorageBuffer: return !buffer_pointers_are_data_;
    case spv::StorageClass::Workgroup:
      return !buffer_pointers_are_data_ || !module_.has(Feature::VariableWorkgroupPointers);
    case spv::StorageClass::PhysicalStorageBuffer: return false;
    default: return true;
  }
}

bool ReferenceTypes::has_reference(Type type) {
  if (!module_[type].has(Flag::Opaque)) return false;
  // Each global follows its parts.
  while (answers_[type] == Answer::None && globals_seen_ < module_.globals.size()) {
    const Value global = module_.globals[globals_seen_++];
    const Inst& inst = module_[global];
    if (!inst.has(Flag::Opaque)) continue;
    const bool has_parts = inst.op == Op::TypeStruct || inst.op == Op::TypeArray || inst.op == Op::TypeRuntimeArray;
    const auto has_one = [&](Value part) { return answers_[part] == Answer::Yes; };
    const bool answer = is_reference(global) || (has_parts && std::ranges::any_of(inst.ids(), has_one));
    answers_.set(global, answer ? Answer::Yes : Answer::No);
  }
  return answers_[type] == Answer::Yes;
}

bool ReferenceTypes::is_holder(Type type) {
  return (is_pointer_to(module_, type, spv::StorageClass::Function) ||
          is_pointer_to(module_, type, spv::StorageClass::Private)) &&
         has_reference(pointee(module_, type));
}

bool is_derivation(const Module& module, Value value) {
  const Inst& inst = module[value];
  if (!module[inst.type].has(Flag::Opaque) || is_aggregate(module, inst.type)) return false;
  switch (inst.op) {
    case Op::Load: return is_descriptor_load(module, value);
    case Op::BufferPointerEXT: return true;
    case Op::Select:
    case Op::CompositeExtract: return false;
    default: return effect(inst.op) == Effect::Pure;
  }
}

void load_descriptors_singly(Function& function, ReferenceTypes& types) {
  Module& module = function.module();
  const auto is_whole = [&](Value value) {
    return is_descriptor_load(module, value) && is_aggregate(module, module.type(value)) &&
           types.has_reference(module.type(value));
  };
  Vector<Value> loads(module.arena());
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      if (is_whole(value)) loads.push_back(value);
      if (loads.empty() || inst.op != Op::CompositeExtract || !is_whole(module.operand(value, 0))) continue;
      const Value part = load_part(module, Builder::before(function, value), module.operand(value, 0), inst.literals());
      if (module.type(part) != inst.type) continue;
      function.replace(value, part);
      if (is_whole(part)) loads.push_back(part);
    }
  }
  if (loads.empty()) return;

  ValueSet used(module);
  Vector<Value> debug(module.arena());
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (is_debug(module.op(value))) {
        debug.push_back(value);
        continue;
      }
      for (const Value operand : module.operands(value)) used.insert(operand);
    }
  }
  loads.erase_if([&](Value load) {
    if (!used.contains(load)) function.erase(load);
    return !used.contains(load);
  });
  for (const Value value : debug) {
    const auto is_erased = [&](Value operand) { return module[operand].has(Flag::Erased); };
    if (std::ranges::any_of(module.operands(value), is_erased)) lose_value(function, value);
  }

  uint32_t budget = max_descriptors_loaded;
  Vector<Value> members(module.arena());
  while (!loads.empty()) {
    const Value load = loads.pop_back();
    const uint32_t count = member_count(module, module.type(load));
    if (count == 0 || count > budget) continue;
    budget -= count;
    members.clear();
    for (Word i = 0; i < count; ++i) {
      members.push_back(load_part(module, Builder::before(function, load), load, {&i, 1}));
      if (is_whole(members.back())) loads.push_back(members.back());
    }
    function.rewrite(load, Op::CompositeConstruct, members);
  }
}

void refuse_resource(Module& module, Value value, std::string_view fault) {
  throw InputError("the resource " + nearest_name(module, value) + ' ' + std::string(fault) +
                   at_source_line(module, value));
}

}  // namespace hone
