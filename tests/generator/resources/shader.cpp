#include "generator/resources/shader.h"

#include <algorithm>

#include "generator/generator.h"

namespace hone::generator {
namespace resources {

using Storage = spv::StorageClass;

bool Shape::contains(const Shape* other) const {
  return this == other || std::ranges::any_of(parts, [&](const Shape* part) { return part->contains(other); });
}

Shader::Shader(uint64_t seed) : random(seed) {
  declare_resources();
  declare_interface();
  for (unsigned count = random.between(1, 4); count > 0; --count) add_aggregate();
  for (unsigned count = random.below(3); count > 0; --count) {
    const Shape* const shape = any_shape();
    statics.push_back({variable(Storage::Private, shape->type), shape, Storage::Private});
  }
}

Id Shader::type(Op op, const Words& operands) {
  Words key = operands;
  key.push_back(word(op));
  Id& id = declared_[key];
  if (id != 0) return id;
  Words words{id = module.new_id()};
  append(words, operands);
  module.add(Section::Globals, op, words);
  return id;
}

Id Shader::variable(Storage storage, Id pointee) {
  const Words operands{pointer(storage, pointee), module.new_id(), word(storage)};
  module.add(Section::Globals, Op::Variable, operands);
  if (version >= spirv_version(1, 4) || storage == Storage::Input || storage == Storage::Output)
    interface_.push_back(operands[1]);
  return operands[1];
}

void Shader::declare_resources() {
  const auto add = [&](Shape::Kind kind, Id type, Storage storage, Id pointee) {
    declare_descriptors(&shapes.emplace_back(Shape{kind, type}), storage, pointee);
  };
  const auto add_handle = [&](Shape::Kind kind, Id type) { add(kind, type, Storage::UniformConstant, type); };
  const Word flat = word(spv::Dim::Dim2D);
  module.require(spv::Capability::ImageQuery);
  module.require(spv::Capability::ImageGatherExtended);
  module.require(spv::Capability::SampledImageArrayDynamicIndexing);
  add_handle(Shape::Texture, type(Op::TypeImage, {float_type, flat, 0, 0, 0, 1, word(spv::ImageFormat::Unknown)}));
  add_handle(Shape::Sampler, type(Op::TypeSampler, {}));
  if (!is_from_dxc) return;

  module.require(spv::Capability::StorageImageArrayDynamicIndexing);
  module.require(spv::Capability::StorageBufferArrayDynamicIndexing);
  add_handle(Shape::Counters, type(Op::TypeImage, {uint_type, flat, 0, 0, 0, 2, word(spv::ImageFormat::R32ui)}));
  const Id numbers = type(Op::TypeRuntimeArray, {uint_type});
  const Id block = type(Op::TypeStruct, {numbers});
  module.decorate(numbers, spv::Decoration::ArrayStride, {4});
  module.decorate(block, buffer_storage == Storage::Uniform ? spv::Decoration::BufferBlock : spv::Decoration::Block);
  module.add(Section::Decorations, Op::MemberDecorate, {block, 0, word(spv::Decoration::Offset), 0});
  add(Shape::Buffer, pointer(buffer_storage, block), buffer_storage, block);
}

void Shader::declare_descriptors(const Shape* shape, Storage storage, Id pointee) {
  for (unsigned count = random.between(2, 3); count > 0; --count) {
    const bool is_array = random.chance(35);
    const Id id = variable(storage, is_array ? type(Op::TypeArray, {pointee, number(array_length)}) : pointee);
    module.decorate(id, spv::Decoration::DescriptorSet, {0});
    module.decorate(id, spv::Decoration::Binding, {static_cast<Word>(descriptors.size())});
    descriptors.push_back({id, shape, is_array});
  }
}

void Shader::declare_interface() {
  const auto linked = [&](Storage storage, Id pointee, Word location) {
    const Id id = variable(storage, pointee);
    module.decorate(id, spv::Decoration::Location, {location});
    return id;
  };
  position = linked(Storage::Input, vec2_type, 0);
  varying = linked(Storage::Input, uint_type, 1);
  module.decorate(varying, spv::Decoration::Flat);
  sum_output = linked(Storage::Output, vec4_type, 0);
  hash_output = linked(Storage::Output, uint_type, 1);
  sum = variable(Storage::Private, vec4_type);
  hash = variable(Storage::Private, uint_type);

  const Id block = type(Op::TypeStruct, {uint_type});
  module.decorate(block, spv::Decoration::Block);
  module.add(Section::Decorations, Op::MemberDecorate, {block, 0, word(spv::Decoration::Offset), 0});
  parameters = variable(Storage::PushConstant, block);
  option = module.spec_constant(random.chance(50) ? Op::SpecConstantTrue : Op::SpecConstantFalse, types.boolean());
  module.decorate(option, spv::Decoration::SpecId, {0});
}

void Shader::add_aggregate() {
  // The first parts are small, so that no shape grows large.
  const auto any_part = [&] { return &shapes[random.below(std::min<size_t>(shapes.size(), is_from_dxc ? 6 : 4))]; };
  Shape shape{random.chance(50) ? Shape::Array : Shape::Struct, 0};
  if (shape.kind == Shape::Array) {
    const Shape* const element = any_part();
    shape.parts.assign(random.between(2, array_length), element);
    shape.type = type(Op::TypeArray, {element->type, number(static_cast<Word>(shape.parts.size()))});
  } else {
    Words members;
    for (unsigned count = random.between(1, 3); count > 0; --count)
      members.push_back(shape.parts.emplace_back(any_part())->type);
    members.push_back(uint_type);
    shape.type = type(Op::TypeStruct, members);
  }
  shapes.push_back(shape);
}

std::vector<uint32_t> Shader::finish(Id main) {
  Words operands{word(spv::ExecutionModel::Fragment), main};
  append(operands, string_literal("main"));
  append(operands, interface_);
  module.add(Section::EntryPoints, Op::EntryPoint, operands);
  module.add(Section::Modes, Op::ExecutionMode, {main, word(spv::ExecutionMode::OriginUpperLeft)});
  return module.finish();
}

}  // namespace resources

std::vector<uint32_t> generate_unlegalized(uint64_t seed) {
  resources::Shader shader(seed);
  for (unsigned count = shader.random.below(4); count > 0; --count) resources::write_callee(shader);
  return shader.finish(resources::write_main(shader));
}

}  // namespace hone::generator
