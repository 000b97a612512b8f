#include "generator/memory.h"

#include "generator/constants.h"
#include "generator/expressions.h"
#include "generator/globals.h"
#include "generator/results.h"

namespace hone::generator {
namespace {

std::optional<Place> find_writable_place(Body& body) {
  const bool locals_only = body.quiet || body.random.chance(30);
  return find_place(body, [&](const Place& place) {
    return place.writable && (!locals_only || place.storage == spv::StorageClass::Function);
  });
}

// Floats from outside are clamped as they are loaded, which only works for a scalar or a vector.
bool can_load(const Place& place, TypeRef part) {
  return !place.external || part->is_scalar_or_vector() || !part->contains(Kind::Float);
}

// A buffer's aggregates have types of their own, and before SPIR-V 1.4 nothing converts to them.
Value value_for(Body& body, TypeRef type) {
  if (type->logical == nullptr) return bounded_operand(body, type);
  return compute(body, Op::CopyLogical, type, {bounded_operand(body, type->logical)});
}

Id pointer(Body& body, const Place& place) { return chain(body, place, place.type, {}).id; }

}  // namespace

Id constant_index(Body& body, unsigned index) {
  return integer_constant(body.program, body.types.integer(32, body.random.chance(75)), index).id;
}

Place chain(Body& body, const Place& base, TypeRef type, const Words& indices) {
  if (base.slot == Slot::None && indices.empty()) return base;
  Words operands{base.id};
  if (base.slot == Slot::Record) append(operands, {constant_index(body, 0), body.global_index});
  if (base.slot == Slot::Element) operands.push_back(body.local_index);
  append(operands, indices);

  Place part = base;
  const Op op = body.random.chance(10) ? Op::InBoundsAccessChain : Op::AccessChain;
  part.id = body.emit(op, body.module.pointer_type(base.storage, type), operands);
  part.type = type;
  part.slot = Slot::None;
  part.is_chain = true;
  return part;
}

// Goes by one chain or a chain of chains, with some indices dynamic. The chains stay in scope for later accesses.
Place reach(Body& body, Place place, TypeRef wanted, unsigned dynamic_percent) {
  TypeRef type = place.type;
  Words indices;
  for (const Word index : path_to(body.random, type, wanted)) {
    // An index may itself need a load, so the depth has to count.
    const Override nested(body.expression_depth, body.expression_depth + 1);
    const bool is_dynamic =
        type->kind != Kind::Struct && body.expression_depth < 3 && body.random.chance(dynamic_percent);
    indices.push_back(is_dynamic ? dynamic_index(body, type->count()).id : constant_index(body, index));
    type = type->parts[index];
    if (type != wanted && body.random.chance(80)) continue;
    place = chain(body, place, type, indices);
    indices.clear();
    if (body.random.chance(50)) body.scope().places.push_back(place);
  }
  return place;
}

Place part_of(Body& body, const Place& place, const Words& path) {
  TypeRef type = place.type;
  Words indices;
  for (const Word index : path) {
    indices.push_back(constant_index(body, index));
    type = type->parts[index];
  }
  return chain(body, place, type, indices);
}

Value load_raw(Body& body, const Place& place) {
  return emit_value(body, Op::Load, place.type, {pointer(body, place)});
}

Value load(Body& body, const Place& place) {
  const TypeRef type = place.type;
  const Value loaded = load_raw(body, place);
  if (!place.external || !type->contains(Kind::Float)) return define(body, loaded);
  constexpr int limit = 4 * stored_bound;
  return compute(body, Op::GlslNClamp, type,
                 {loaded, float_constant(body.program, type, -limit), float_constant(body.program, type, limit)});
}

void store(Body& body, const Place& place, const Value& value) {
  mark_used(body.program, value.id);
  body.emit_effect(Op::Store, {pointer(body, place), value.id});
}

void copy_place(Body& body, const Place& to, const Place& from) {
  body.emit_effect(Op::CopyMemory, {pointer(body, to), pointer(body, from)});
}

Value load_part(Body& body, const Place& place, unsigned dynamic_percent) {
  TypeRef type = place.type;
  if (body.random.chance(40 + dynamic_percent)) type = random_part(body.random, type);
  while (!can_load(place, type)) type = random_part(body.random, type);
  return load(body, reach(body, place, type, dynamic_percent));
}

void store_part(Body& body, const Place& place, unsigned dynamic_percent) {
  TypeRef type = place.type;
  if (place.external || body.random.chance(65)) type = random_part(body.random, type);
  while (type->logical != nullptr && !body.profile.at_least(4)) type = random_part(body.random, type);
  const Value value = value_for(body, type);
  store(body, reach(body, place, type, dynamic_percent), value);
}

bool takes_atomics(const Place& place) {
  using enum spv::StorageClass;
  return place.writable && (place.storage == StorageBuffer || place.storage == Uniform || place.storage == Workgroup);
}

void atomic_update(Body& body, const Place& place) {
  const TypeRef type = place.type;
  const Op op = body.random.pick({Op::AtomicIAdd, Op::AtomicXor, Op::AtomicExchange});
  const Value old = emit_value(
      body, op, type,
      {pointer(body, place), integer_constant(body.program, type, word(spv::Scope::Workgroup)).id,
       integer_constant(body.program, type, word(spv::MemorySemantics::Relaxed)).id, operand(body, type).id});
  // The interpreter trusts what an atomic returns only when one invocation runs alone, and then that invocation has no
  // neighbour to read from. A program that needs both could never be judged.
  if (!body.profile.shares_memory()) define(body, old);
}

void barrier(Body& body) {
  if (body.profile.stage != Stage::Compute) return;
  using enum spv::MemorySemantics;
  const auto constant = [&](Word bits) { return integer_constant(body.program, body.types.u32(), bits).id; };
  const Id workgroup = constant(word(spv::Scope::Workgroup));
  const Id semantics =
      constant(word(AcquireRelease) | word(WorkgroupMemory) | (body.random.chance(50) ? word(UniformMemory) : 0));
  if (body.is_uniform()) {
    body.emit_effect(Op::ControlBarrier, {workgroup, workgroup, semantics});
  } else {
    body.emit_effect(Op::MemoryBarrier, {workgroup, semantics});
  }
}

void fill(Body& body, const Place& place) {
  if (place.type->is_scalar() || body.random.chance(75)) {
    const Override leaves(body.constants_only, body.random.chance(body.profile.foldable));
    store(body, place, bounded_operand(body, place.type));
    return;
  }
  for (unsigned i = 0; i < place.type->count(); ++i) fill(body, part_of(body, place, {i}));
}

Place new_variable(Body& body, TypeRef type, Id initializer) {
  const Id id = body.variable(type, initializer);
  if (body.profile.debug_info) body.module.name(id, "local");
  if (type == body.types.f32() && body.random.chance(body.profile.relaxed)) {
    body.module.decorate(id, spv::Decoration::RelaxedPrecision);
  }
  return {id, type};
}

Place new_variable_anywhere(Body& body, TypeRef type, Id initializer) {
  if (body.random.chance(65)) return new_variable(body, type, initializer);
  if (initializer == 0 && body.profile.workgroup_variable && body.random.chance(60))
    return workgroup_variable(body.program, type);
  return private_variable(body.program, type, initializer);
}

Place declare_variable(Body& body, TypeRef type) {
  const bool has_initializer = body.random.chance(25);
  const Place variable = new_variable(body, type, has_initializer ? random_constant(body.program, type).id : 0);
  if (!has_initializer) fill(body, variable);
  return body.scope().places.emplace_back(variable);
}

std::optional<Value> load_of_type(Body& body, TypeRef type) {
  const auto found =
      find_place(body, [&](const Place& place) { return place.type->contains(type) && can_load(place, type); });
  if (!found) return std::nullopt;
  return load(body, reach(body, *found, type));
}

bool load_something(Body& body) {
  const auto found = find_place(body, [](const Place&) { return true; });
  if (found) load_part(body, *found);
  return found.has_value();
}

bool store_something(Body& body) {
  const auto found = find_writable_place(body);
  if (found) store_part(body, *found);
  return found.has_value();
}

// x op= y, which makes each iteration and each call depend on the last.
bool update_something(Body& body) {
  const auto found = find_writable_place(body);
  if (!found) return false;
  TypeRef type = found->type;
  while (!type->is_scalar_or_vector()) type = random_part(body.random, type);
  const Place place = reach(body, *found, body.random.chance(50) ? type : type->scalar());
  store(body, place, updated(body, load(body, place)));
  return true;
}

bool copy_memory(Body& body) {
  const auto to = find_writable_place(body);
  if (!to) return false;
  const TypeRef type = body.random.chance(60) ? to->type : random_part(body.random, to->type);
  const auto from = find_place(body, [&](const Place& place) {
    return place.id != to->id && place.type->contains(type) && !(place.external && type->contains(Kind::Float));
  });
  if (!from) return false;
  const Place target = reach(body, *to, type);
  copy_place(body, target, reach(body, *from, type));
  return true;
}

bool store_through_modf(Body& body) {
  const TypeRef type = body.types.f32();
  const auto found = find_place(body, [&](const Place& place) {
    return place.writable && place.storage == spv::StorageClass::Function && place.type->contains(type);
  });
  if (!found) return false;
  const Value number =
      compute(body, Op::FMul, type,
              {tame(body, whole_operand(body, type), stored_bound), float_constant(body.program, type, 1)});
  const Words operands{number.id, reach(body, *found, type).id};
  define(body, {body.emit(Op::GlslModf, body.module.type_id(type), operands), type});
  return true;
}

bool update_atomically(Body& body) {
  const TypeRef type = body.types.u32();
  const auto found =
      find_place(body, [&](const Place& place) { return takes_atomics(place) && place.type->contains(type); });
  if (!found || body.quiet) return false;
  atomic_update(body, reach(body, *found, type));
  return true;
}

// Reads the next invocation's element, between barriers that keep its own stores away.
bool exchange_in_workgroup(Body& body) {
  const auto found = find_place(body, [](const Place& place) { return place.slot == Slot::Element; });
  if (!found || !body.is_uniform()) return false;
  const TypeRef u32 = body.types.u32();
  const Value next = compute(body, Op::IAdd, u32, {{body.local_index, u32}, integer_constant(body.program, u32, 1)});
  const Value size = integer_constant(body.program, u32, body.profile.workgroup_size);
  Place neighbour;
  {
    const Override index(body.local_index, compute(body, Op::UMod, u32, {next, size}).id);
    neighbour = part_of(body, *found, {});
  }
  for (unsigned rounds = body.random.between(1, 2); rounds > 0; --rounds) {
    if (body.random.chance(70)) store_part(body, *found);
    barrier(body);
    observe_value(body, load(body, neighbour));
    barrier(body);
  }
  return true;
}

}  // namespace hone::generator
