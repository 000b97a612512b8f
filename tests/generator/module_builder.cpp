#include "generator/module_builder.h"

#include <algorithm>

namespace hone::generator {
namespace {

Words prefixed(Words head, const Words& tail) {
  append(head, tail);
  return head;
}

}  // namespace

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

void append_instruction(Words& words, Op op, const Words& operands) {
  words.push_back(static_cast<Word>(operands.size() + 1) << 16 | info(op).code);
  append(words, operands);
}

Words string_literal(std::string_view text) {
  Words words(text.size() / 4 + 1);
  for (size_t i = 0; i < text.size(); ++i) words[i / 4] |= Word{static_cast<uint8_t>(text[i])} << i % 4 * 8;
  return words;
}

Words number_literal(TypeRef type, uint64_t bits) {
  if (type->width == 64) return {static_cast<Word>(bits), static_cast<Word>(bits >> 32)};
  const unsigned spare = 32 - type->width;
  const Word high = static_cast<Word>(bits) << spare;
  return {type->is_signed ? static_cast<Word>(static_cast<int32_t>(high) >> spare) : high >> spare};
}

ModuleBuilder::ModuleBuilder(TypeTable& types, Word version) : types_(types), version_(version) {
  require(spv::Capability::Shader);
  add(Section::Preamble, Op::ExtInstImport, prefixed({glsl_set_}, string_literal("GLSL.std.450")));
  add(Section::Preamble, Op::MemoryModel, {word(spv::AddressingModel::Logical), word(spv::MemoryModel::GLSL450)});
}

void ModuleBuilder::add(Section section, Op op, const Words& operands) {
  append_instruction(this->section(section), op, operands);
}

void ModuleBuilder::add_function(const Words& function, bool before_the_others) {
  Words& code = section(Section::Code);
  code.insert(before_the_others ? code.begin() : code.end(), function.begin(), function.end());
}

void ModuleBuilder::require(spv::Capability capability, std::string_view extension) {
  if (std::ranges::count(capabilities_, capability) != 0) return;
  capabilities_.push_back(capability);
  add(Section::Capabilities, Op::Capability, {word(capability)});
  if (!extension.empty()) add(Section::Extensions, Op::Extension, string_literal(extension));
}

void ModuleBuilder::name(Id target, std::string_view text) {
  add(Section::Names, Op::Name, prefixed({target}, string_literal(text)));
}

void ModuleBuilder::decorate(Id target, spv::Decoration decoration, const Words& parameters) {
  add(Section::Decorations, Op::Decorate, prefixed({target, word(decoration)}, parameters));
}

Id ModuleBuilder::type_id(TypeRef type) {
  if (const auto known = type_ids_.find(type); known != type_ids_.end()) return known->second;
  const Id id = declare_type(*type);
  if (type->logical != nullptr) decorate_layout(id, *type);
  type_ids_.emplace(type, id);
  return id;
}

Id ModuleBuilder::pointer_type(spv::StorageClass storage, TypeRef pointee) {
  return unique_type(Op::TypePointer, {word(storage), type_id(pointee)});
}

Id ModuleBuilder::function_type(const Words& result_and_parameters) {
  return unique_type(Op::TypeFunction, result_and_parameters);
}

Id ModuleBuilder::constant(Op op, TypeRef type, const Words& operands) {
  Id& id = unique_[prefixed({word(op), type_id(type)}, operands)];
  if (id == 0) id = spec_constant(op, type, operands);
  return id;
}

Id ModuleBuilder::spec_constant(Op op, TypeRef type, const Words& operands) {
  const Words head{type_id(type), new_id()};
  add(Section::Globals, op, prefixed(head, operands));
  return head[1];
}

Id ModuleBuilder::variable(spv::StorageClass storage, TypeRef type, Id initializer) {
  Words operands{pointer_type(storage, type), new_id(), word(storage)};
  if (initializer != 0) operands.push_back(initializer);
  add(Section::Globals, Op::Variable, operands);
  return operands[1];
}

Words ModuleBuilder::finish() const {
  Words words{spirv_magic, version_, 0, bound_, 0};
  for (const Words& section : sections_) append(words, section);
  return words;
}

Id ModuleBuilder::declare_type(Op op, const Words& operands) {
  const Id id = new_id();
  add(Section::Globals, op, prefixed({id}, operands));
  return id;
}

Id ModuleBuilder::unique_type(Op op, const Words& operands) {
  Id& id = unique_[prefixed({word(op)}, operands)];
  if (id == 0) id = declare_type(op, operands);
  return id;
}

Id ModuleBuilder::declare_type(const Type& type) {
  Words parts;
  for (const TypeRef part : type.parts) parts.push_back(type_id(part));
  switch (type.kind) {
    case Kind::Void: return declare_type(Op::TypeVoid, {});
    case Kind::Bool: return declare_type(Op::TypeBool, {});
    case Kind::Int:
      if (type.width == 8) require(spv::Capability::Int8);
      if (type.width == 16) require(spv::Capability::Int16);
      if (type.width == 64) require(spv::Capability::Int64);
      return declare_type(Op::TypeInt, {type.width, word(type.is_signed)});
    case Kind::Float:
      if (type.width == 16) require(spv::Capability::Float16);
      if (type.width == 64) require(spv::Capability::Float64);
      return declare_type(Op::TypeFloat, {type.width});
    case Kind::Vector: return declare_type(Op::TypeVector, {parts[0], type.count()});
    case Kind::Matrix: return declare_type(Op::TypeMatrix, {parts[0], type.count()});
    case Kind::Array:
      return declare_type(Op::TypeArray, {parts[0], constant(Op::Constant, types_.u32(), {type.count()})});
    case Kind::RuntimeArray: return declare_type(Op::TypeRuntimeArray, parts);
    case Kind::Struct: break;
  }
  return declare_type(Op::TypeStruct, parts);
}

void ModuleBuilder::decorate_layout(Id id, const Type& type) {
  if (type.kind != Kind::Struct) {
    decorate(id, spv::Decoration::ArrayStride, {type.parts[0]->stride()});
    return;
  }
  for (unsigned i = 0; i < type.count(); ++i) {
    add(Section::Decorations, Op::MemberDecorate, {id, i, word(spv::Decoration::Offset), type.offset(i)});
    TypeRef member = type.parts[i];
    while (member->kind == Kind::Array) member = member->parts[0];
    if (member->kind != Kind::Matrix) continue;
    add(Section::Decorations, Op::MemberDecorate, {id, i, word(spv::Decoration::ColMajor)});
    add(Section::Decorations, Op::MemberDecorate,
        {id, i, word(spv::Decoration::MatrixStride), member->parts[0]->stride()});
  }
}

}  // namespace hone::generator
