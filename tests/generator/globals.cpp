// A new kind of resource is a function here that declares it and adds its places to the scope.

#include "generator/globals.h"

#include "generator/constants.h"

namespace hone::generator {
namespace {

using spv::Decoration;
using spv::StorageClass;

Id variable(Program& program, StorageClass storage, TypeRef type, Id initializer = 0) {
  const Id id = program.module.variable(storage, type, initializer);
  if (storage == StorageClass::Input || storage == StorageClass::Output || program.profile.at_least(4)) {
    program.globals.interface.push_back(id);
  }
  if (program.profile.debug_info) program.module.name(id, "global");
  return id;
}

Id built_in(Program& program, spv::BuiltIn which, TypeRef type) {
  const Id id = variable(program, StorageClass::Input, type);
  program.module.decorate(id, Decoration::BuiltIn, {word(which)});
  return id;
}

void bind(Program& program, Id id, Word binding) {
  program.module.decorate(id, Decoration::DescriptorSet, {0});
  program.module.decorate(id, Decoration::Binding, {binding});
}

// Gives every invocation a record of its own, so that there are no races.
Place storage_buffer(Program& program, TypeRef record, Word binding) {
  const bool is_modern = program.profile.at_least(3);
  const TypeRef block = program.types.block({program.types.runtime_array(record)});
  program.module.decorate(program.module.type_id(block), is_modern ? Decoration::Block : Decoration::BufferBlock);
  const StorageClass storage = is_modern ? StorageClass::StorageBuffer : StorageClass::Uniform;
  const Id id = variable(program, storage, block);
  bind(program, id, binding);
  return {id, program.types.laid_out(record), storage, Slot::Record};
}

std::vector<TypeRef> draw_members(Program& program, unsigned least_width) {
  std::vector<TypeRef> members{program.types.u32()};
  for (unsigned tries = 5; tries > 0; --tries) {
    const TypeRef type = program.random.pick(program.palette.all);
    if (type->least_width() >= least_width && type->stride() <= 128) members.push_back(type);
  }
  if (program.random.chance(60)) {
    const TypeRef element = program.random.pick(members);
    members.push_back(
        program.types.array(element, element->is_scalar_or_vector() ? program.random.pick({1U, 2U, 3U, 4U, 4U}) : 2));
  }
  return members;
}

void declare_data_buffers(Program& program) {
  // Both narrow storage capabilities are core from 1.5 on.
  const TypeRef record = program.types.structure(draw_members(program, program.profile.at_least(5) ? 8 : 32));
  if (record->least_width() <= 8) program.module.require(spv::Capability::StorageBuffer8BitAccess);
  if (record->least_width() <= 16) program.module.require(spv::Capability::StorageBuffer16BitAccess);

  std::vector<TypeRef> views{record};
  if (program.profile.aliased_buffers) views.push_back(program.types.with_sign(record, program.random.chance(30)));
  for (const TypeRef view : views) {
    Place place = storage_buffer(program, view, 2);
    place.external = true;
    if (views.size() > 1) program.module.decorate(place.id, Decoration::Aliased);
    if (views.size() == 1 && program.random.chance(30)) {
      program.module.decorate(place.id,
                              program.random.pick({Decoration::Restrict, Decoration::Restrict, Decoration::Coherent}));
    }
    // Read-only through one declaration does not mean constant.
    if (view != record && program.random.chance(30)) {
      program.module.decorate(place.id, Decoration::NonWritable);
      place.writable = false;
    }
    program.globals.scope.places.push_back(place);
  }
}

void declare_uniforms(Program& program) {
  const TypeRef block = program.types.block(draw_members(program, 32));
  program.module.decorate(program.module.type_id(block), Decoration::Block);
  const bool is_pushed = block->stride() <= 128 && program.random.chance(50);
  const StorageClass storage = is_pushed ? StorageClass::PushConstant : StorageClass::Uniform;
  const Id id = variable(program, storage, block);
  if (!is_pushed) bind(program, id, 3);
  program.globals.scope.places.push_back({id, block, storage, Slot::None, false, true});
}

void declare_workgroup_variable(Program& program) {
  if (program.profile.shares_memory()) {
    program.globals.local_index = built_in(program, spv::BuiltIn::LocalInvocationIndex, program.types.u32());
  }
  const Place place = workgroup_variable(program, program.random.pick(program.palette.all));
  program.globals.scope.places.push_back(place);
  program.globals.uninitialized.push_back(place);
}

void declare_compute_interface(Program& program) {
  TypeTable& types = program.types;
  Globals& globals = program.globals;
  globals.global_id = built_in(program, spv::BuiltIn::GlobalInvocationId, types.vector(types.u32(), 3));
  globals.published = {storage_buffer(program, types.u32(), 0),
                       storage_buffer(program, types.vector(types.f32(), 4), 1)};
  declare_data_buffers(program);
  if (program.profile.workgroup_variable) declare_workgroup_variable(program);
}

Place stage_variable(Program& program, StorageClass storage, TypeRef type, Word location) {
  const bool is_input = storage == StorageClass::Input;
  const Id id = variable(program, storage, type);
  program.module.decorate(id, Decoration::Location, {location});
  if (is_input && type->contains(Kind::Int)) program.module.decorate(id, Decoration::Flat);
  return {id, type, storage, Slot::None, !is_input, is_input};
}

void declare_fragment_interface(Program& program) {
  TypeTable& types = program.types;
  const TypeRef vec4 = types.vector(types.f32(), 4);
  program.globals.published = {stage_variable(program, StorageClass::Output, types.u32(), 0),
                               stage_variable(program, StorageClass::Output, vec4, 1)};
  std::vector<Place>& places = program.globals.scope.places;
  places.push_back(stage_variable(program, StorageClass::Input, vec4, 0));
  places.push_back(stage_variable(program, StorageClass::Input, types.vector(types.u32(), 4), 1));
  if (program.random.chance(50)) {
    const TypeRef type = program.random.pick({vec4, types.vector(types.u32(), 2), types.array(types.u32(), 2)});
    places.push_back(stage_variable(program, StorageClass::Output, type, 2));
    program.globals.uninitialized.push_back(places.back());
  }
}

void declare_private_variable(Program& program) {
  const TypeRef type = program.random.pick(program.palette.all);
  const bool has_initializer = program.random.chance(55);
  const Place place = private_variable(program, type, has_initializer ? random_constant(program, type).id : 0);
  program.globals.scope.places.push_back(place);
  if (!has_initializer) program.globals.uninitialized.push_back(place);
}

void declare_spec_constant(Program& program, Word spec_id) {
  Random& random = program.random;
  const auto declare = [&](Op op, TypeRef type, const Words& operands) {
    const Value value{program.module.spec_constant(op, type, operands), type, {}, true};
    return program.globals.scope.values.emplace_back(value).id;
  };
  if (random.chance(35)) {
    const Id id = declare(random.pick({Op::SpecConstantTrue, Op::SpecConstantFalse}), program.types.boolean(), {});
    program.module.decorate(id, Decoration::SpecId, {spec_id});
    return;
  }
  const TypeRef type = program.types.integer(32, random.chance(50));
  const Id id = declare(Op::SpecConstant, type, number_literal(type, random.below(4)));
  program.module.decorate(id, Decoration::SpecId, {spec_id});
  const Id other = random_constant(program, type).id;
  if (random.chance(40)) {
    declare(Op::SpecConstantOp, type, {info(random.pick({Op::IAdd, Op::IMul, Op::BitwiseXor})).code, id, other});
  }
  if (random.chance(25)) declare(Op::SpecConstantOp, program.types.boolean(), {info(Op::ULessThan).code, id, other});
  if (random.chance(25)) declare(Op::SpecConstantComposite, program.types.vector(type, 2), {other, id});
}

}  // namespace

Place private_variable(Program& program, TypeRef type, Id initializer) {
  return {variable(program, StorageClass::Private, type, initializer), type, StorageClass::Private};
}

Place workgroup_variable(Program& program, TypeRef type) {
  const unsigned size = program.profile.workgroup_size;
  const Id id = variable(program, StorageClass::Workgroup, size > 1 ? program.types.array(type, size) : type);
  return {id, type, StorageClass::Workgroup, size > 1 ? Slot::Element : Slot::None};
}

void declare_globals(Program& program) {
  const Profile& profile = program.profile;
  Globals& globals = program.globals;
  if (profile.debug_info) {
    globals.source_file = program.module.new_id();
    Words operands{globals.source_file};
    append(operands, string_literal("generated.glsl"));
    program.module.add(Section::Sources, Op::String, operands);
  }

  declare_uniforms(program);
  if (profile.stage == Stage::Compute) {
    declare_compute_interface(program);
  } else {
    declare_fragment_interface(program);
  }
  globals.gathered = globals.published;
  if (profile.private_results) {
    globals.gathered = {private_variable(program, globals.published.hash.type),
                        private_variable(program, globals.published.sums.type)};
  }
  for (unsigned i = 0; i < profile.private_variables; ++i) declare_private_variable(program);
  for (unsigned i = 0; i < profile.spec_constants; ++i) declare_spec_constant(program, i);
}

}  // namespace hone::generator
