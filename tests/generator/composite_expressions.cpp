// Expressions that put composites together and take them apart.

#include <algorithm>

#include "generator/constants.h"
#include "generator/expressions.h"

namespace hone::generator {
namespace {

Value construction(Body& body, TypeRef type) {
  Values parts;
  if (type->kind == Kind::Vector && body.random.chance(20)) {
    parts.assign(type->count(), bounded_operand(body, type->scalar()));
  } else if (type->kind == Kind::Vector) {
    for (unsigned left = type->count(); left > 0;) {
      const unsigned taken = body.random.chance(30) ? body.random.between(1, std::min(left, type->count() - 1)) : 1;
      parts.push_back(bounded_operand(body, taken == 1 ? type->scalar() : body.types.vector(type->scalar(), taken)));
      left -= taken;
    }
  } else {
    for (const TypeRef part : type->parts) parts.push_back(bounded_operand(body, part));
  }
  return compute(body, Op::CompositeConstruct, type, parts);
}

// Looks like a copy of the source, and is one only at times.
Value reconstruction(Body& body, TypeRef type) {
  const Value source = bounded_operand(body, type);
  Values parts;
  for (unsigned i = 0; i < type->count(); ++i) {
    const unsigned from = type->kind != Kind::Struct && body.random.chance(20) ? body.random.below(type->count()) : i;
    parts.push_back(compute(body, Op::CompositeExtract, type->parts[i], {source}, {}, {from}));
  }
  return compute(body, Op::CompositeConstruct, type, parts);
}

// One operation written out for each component, which is at times not quite the same for all.
Value scalarized_operation(Body& body, TypeRef type) {
  const TypeRef scalar = type->scalar();
  if (scalar->kind == Kind::Bool) return construction(body, type);
  const auto draw_op = [&] {
    return scalar->kind == Kind::Float ? body.random.pick({Op::FAdd, Op::FSub, Op::FMul, Op::GlslFMax})
                                       : body.random.pick({Op::IAdd, Op::ISub, Op::IMul, Op::GlslUMin});
  };
  const auto draw_source = [&] { return bounded_operand(body, body.random.chance(75) ? type : scalar, 2); };
  Values components(type->count());
  for (unsigned level = 0, levels = body.random.between(2, 3); level < levels; ++level) {
    const Op op = draw_op();
    const Value source = draw_source();
    const unsigned rotation = body.random.chance(75) ? 0 : 1;
    for (unsigned i = 0; i < type->count(); ++i) {
      const Value part = source.type == scalar ? source
                                               : compute(body, Op::CompositeExtract, scalar, {source}, source.range,
                                                         {(i + rotation) % type->count()});
      components[i] =
          level == 0 ? part : compute(body, body.random.chance(96) ? op : draw_op(), scalar, {components[i], part});
    }
  }
  return compute(body, Op::CompositeConstruct, type, components);
}

Value insertion(Body& body, TypeRef type) {
  Value composite = bounded_operand(body, type);
  do {
    const TypeRef part = random_part(body.random, type);
    const Words path = path_to(body.random, type, part);
    composite = compute(body, Op::CompositeInsert, type, {bounded_operand(body, part), composite}, {}, path);
  } while (body.random.chance(40));
  return composite;
}

// The steps are partly undefined, so they stay out of the scope.
Value insertions_into_undefined(Body& body, TypeRef type) {
  Id composite = undefined(body.program, type).id;
  const unsigned first = body.random.below(type->count());
  for (unsigned i = 0; i < type->count(); ++i) {
    const unsigned index = (first + i) % type->count();
    const Value part = bounded_operand(body, type->parts[index]);
    composite = body.emit(Op::CompositeInsert, body.module.type_id(type), {part.id, composite, index});
  }
  return define(body, {composite, type});
}

Value dynamic_insertion(Body& body, TypeRef type) {
  return compute(
      body, Op::VectorInsertDynamic, type,
      {bounded_operand(body, type), bounded_operand(body, type->scalar()), dynamic_index(body, type->count())});
}

Value shuffle(Body& body, TypeRef type) {
  const auto source = [&] {
    const TypeRef other = body.types.vector(type->scalar(), body.random.between(2, 4));
    return bounded_operand(body, body.random.chance(70) ? type : other);
  };
  const Value first = source();
  const bool second_is_undefined = body.random.chance(15);
  Value second = first;
  if (second_is_undefined) second = undefined(body.program, type);
  if (!second_is_undefined && body.random.chance(65)) second = source();

  const unsigned defined = first.type->count() + (second_is_undefined ? 0 : second.type->count());
  const bool in_order = body.random.chance(20);
  Words components;
  for (unsigned i = 0; i < type->count(); ++i) {
    components.push_back(in_order ? i % defined : body.random.below(defined));
  }
  return compute(body, Op::VectorShuffle, type, {first, second}, {}, components);
}

Value some_container(Body& body, TypeRef part) {
  const auto holds_part = [&](TypeRef type) { return type != part && type->contains(part); };
  if (const auto found = find_value(body, [&](const Value& value) { return holds_part(value.type); })) return *found;
  const auto in_palette = std::ranges::find_if(body.palette.all, holds_part);
  if (in_palette != body.palette.all.end()) return operand(body, *in_palette);
  return operand(body, part->is_scalar() ? body.types.vector(part, 2) : body.types.structure({part}));
}

}  // namespace

Value composite_expression(Body& body, TypeRef type) {
  if (type->kind == Kind::Vector && body.random.chance(12)) return scalarized_operation(body, type);
  if (type->kind == Kind::Vector && body.random.chance(40)) {
    return body.random.chance(80) ? shuffle(body, type) : dynamic_insertion(body, type);
  }
  const auto write = body.random.pick(
      {construction, construction, construction, insertion, insertion, reconstruction, insertions_into_undefined});
  return write(body, type);
}

Value extraction(Body& body, TypeRef type) {
  const Value source = some_container(body, type);
  if (source.type->kind == Kind::Vector && body.random.chance(25)) {
    const Value index = dynamic_index(body, source.type->count());
    return compute(body, Op::VectorExtractDynamic, type, {source, index}, source.range);
  }
  return compute(body, Op::CompositeExtract, type, {source}, source.range, path_to(body.random, source.type, type));
}

Words path_to(Random& random, TypeRef from, TypeRef to) {
  Words path;
  while (from != to) {
    const unsigned index = random.below(from->count());
    if (!from->parts[index]->contains(to)) continue;
    path.push_back(index);
    from = from->parts[index];
  }
  return path;
}

TypeRef type_at(TypeRef type, const Words& path) {
  for (const Word index : path) type = type->parts[index];
  return type;
}

TypeRef random_part(Random& random, TypeRef type) {
  while (!type->is_scalar()) {
    type = random.pick(type->parts);
    if (random.chance(40)) break;
  }
  return type;
}

}  // namespace hone::generator
