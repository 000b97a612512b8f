#include "generator/results.h"

#include <algorithm>

#include "generator/constants.h"
#include "generator/expressions.h"
#include "generator/memory.h"

namespace hone::generator {
namespace {

// The instructions here stay out of the scope: the sums have no bound, and the rest would crowd out better operands.
Id emit(Body& body, Op op, TypeRef type, const Words& operands) { return emit_value(body, op, type, operands).id; }

Id u32_constant(Body& body, uint64_t bits) { return integer_constant(body.program, body.types.u32(), bits).id; }

// Gives 32 bits of either signedness.
Id hashable(Body& body, const Value& scalar) {
  const TypeRef u32 = body.types.u32();
  if (scalar.type->kind == Kind::Bool) {
    return emit(body, Op::Select, u32, {scalar.id, u32_constant(body, 3), u32_constant(body, 1)});
  }
  if (scalar.type->width == 32) return scalar.id;
  const Id low = emit(body, Op::UConvert, u32, {scalar.id});
  if (scalar.type->width < 32) return low;
  const Id shifted = emit(body, Op::ShiftRightLogical, scalar.type, {scalar.id, u32_constant(body, 32)});
  return emit(body, Op::IAdd, u32, {low, emit(body, Op::UConvert, u32, {shifted})});
}

void add_to_hash(Body& body, const Words& numbers) {
  const TypeRef u32 = body.types.u32();
  const Place place = part_of(body, body.results.hash, {});
  Id hash = emit(body, Op::Load, u32, {place.id});
  hash = emit(body, Op::IMul, u32, {hash, u32_constant(body, 31)});
  for (const Id number : numbers) hash = emit(body, Op::IAdd, u32, {hash, number});
  store(body, place, {hash, u32});
}

void add_to_sum(Body& body, const Value& scalar) {
  const TypeRef f32 = body.types.f32();
  const Place& sums = body.results.sums;
  const Place place = part_of(body, sums, {body.random.below(sums.type->count())});
  const Words terms{emit(body, Op::Load, f32, {place.id}),
                    scalar.type == f32 ? scalar.id : emit(body, Op::FConvert, f32, {scalar.id})};
  store(body, place, {emit(body, Op::FAdd, f32, terms), f32});
}

Value some_scalar(Body& body, const Value& value) {
  TypeRef type = value.type;
  while (!type->is_scalar()) type = body.random.pick(type->parts);
  if (type == value.type) return value;
  Words operands{value.id};
  append(operands, path_to(body.random, value.type, type));
  return {emit(body, Op::CompositeExtract, type, operands), type};
}

}  // namespace

void clear_results(Body& body) {
  const Globals::Results& results = body.results;
  store(body, results.hash, integer_constant(body.program, results.hash.type, 1));
  store(body, results.sums, float_constant(body.program, results.sums.type, 0));
}

void observe(Body& body) {
  // The constant tells the paths through the program apart.
  Words numbers{u32_constant(body, body.random.between(1, 11))};
  for (unsigned left = 3; left > 0; --left) {
    const auto found = find_value(body, [&](const Value& value) { return !is_used(body.program, value.id); });
    if (!found) break;
    for (unsigned parts = found->type->is_scalar() ? 1 : 2; parts > 0; --parts) {
      const Value scalar = some_scalar(body, *found);
      if (scalar.type->kind == Kind::Float) {
        add_to_sum(body, scalar);
      } else {
        numbers.push_back(hashable(body, scalar));
      }
    }
  }
  add_to_hash(body, numbers);
}

void observe_value(Body& body, const Value& value) {
  if (body.quiet) return;
  mark_used(body.program, value.id);
  const TypeRef type = value.type;
  for (unsigned i = 0; i < std::min(type->scalar_count(), 4U); ++i) {
    const Value scalar = type->kind == Kind::Vector
                             ? emit_value(body, Op::CompositeExtract, type->scalar(), {value.id, i})
                             : some_scalar(body, value);
    if (scalar.type->kind == Kind::Float) {
      add_to_sum(body, scalar);
    } else {
      add_to_hash(body, {hashable(body, scalar)});
    }
  }
}

void with_local_results(Body& body, const std::function<void()>& write) {
  const Globals::Results local{new_variable(body, body.results.hash.type), new_variable(body, body.results.sums.type)};
  {
    const Override redirected(body.results, local);
    clear_results(body);
    write();
  }
  add_to_hash(body, {load_raw(body, local.hash).id});
  const Words terms{load_raw(body, body.results.sums).id, load_raw(body, local.sums).id};
  store(body, body.results.sums, emit_value(body, Op::FAdd, local.sums.type, terms));
}

void publish_results(Body& body) {
  if (!body.profile.private_results) return;
  const Globals& globals = body.program.globals;
  store(body, globals.published.hash, load_raw(body, globals.gathered.hash));
  store(body, globals.published.sums, load_raw(body, globals.gathered.sums));
}

}  // namespace hone::generator
