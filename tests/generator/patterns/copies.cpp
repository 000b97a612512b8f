// A local copy of an array or a struct that is then read, while the source and the copy stay the same or do not.

#include "generator/expressions.h"
#include "generator/memory.h"
#include "generator/patterns/constructs.h"
#include "generator/patterns/patterns.h"
#include "generator/results.h"

namespace hone::generator {
namespace {

constexpr unsigned most_copied_scalars = 24;

void list_aggregates(TypeRef type, std::vector<TypeRef>& found) {
  if (!type->is_aggregate()) return;
  if (type->scalar_count() <= most_copied_scalars) found.insert(found.end(), type->kind == Kind::Array ? 4 : 1, type);
  for (const TypeRef part : type->parts) list_aggregates(part, found);
}

std::vector<TypeRef> aggregates_in(TypeRef type) {
  std::vector<TypeRef> found;
  list_aggregates(type, found);
  return found;
}

Place draw_copy_source(Body& body) {
  const Kind wanted = body.random.chance(80) ? Kind::Array : Kind::Struct;
  const auto found = find_place(
      body, [&](const Place& place) { return place.type->contains(wanted) && !aggregates_in(place.type).empty(); });
  if (!found || body.random.chance(20)) {
    const TypeRef element = body.random.pick(body.palette.integers);
    return declare_variable(body, body.types.array(element, body.random.between(2, 4)));
  }
  return reach(body, *found, body.random.pick(aggregates_in(found->type)));
}

// Which element of the source goes to each one of the copy. That is at times not its own.
Words draw_order(Random& random, TypeRef type) {
  Words order;
  for (unsigned i = 0; i < type->count(); ++i) order.push_back(i);
  if (type->kind == Kind::Array && random.chance(15)) {
    const unsigned index = random.below(order.size());
    order[index] = random.below(order.size());
  }
  return order;
}

Value converted(Body& body, const Value& value, TypeRef type) {
  if (value.type == type) return value;
  if (body.profile.at_least(4) && body.random.chance(65)) return emit_value(body, Op::CopyLogical, type, {value.id});
  Words parts;
  for (const Word index : draw_order(body.random, type)) {
    const Value part = emit_value(body, Op::CompositeExtract, value.type->parts[index], {value.id, index});
    parts.push_back(converted(body, part, type->parts[index]).id);
  }
  return emit_value(body, Op::CompositeConstruct, type, parts);
}

void transfer(Body& body, const Place& to, const Place& from);

void transfer_parts(Body& body, const Place& to, const Place& from) {
  std::optional<Value> whole;
  if (body.random.chance(40)) whole = load_raw(body, from);
  const Words order = draw_order(body.random, to.type);
  for (unsigned i = 0; i < order.size(); ++i) {
    const Place target = part_of(body, to, {i});
    if (whole) {
      const Value part = emit_value(body, Op::CompositeExtract, from.type->parts[i], {whole->id, order[i]});
      store(body, target, converted(body, part, target.type));
    } else {
      transfer(body, target, part_of(body, from, {order[i]}));
    }
    if (from.writable && body.random.chance(4)) store_part(body, from);
  }
}

void transfer_in_loop(Body& body, const Place& to, const Place& from) {
  repeat(body, constant_trips(body, to.type->count()), LoopTest::Top, {}, [&](const Value& count, const Values&) {
    const Place source = chain(body, from, from.type->parts[0], {count.id});
    transfer(body, chain(body, to, to.type->parts[0], {count.id}), source);
    return Values{};
  });
}

void transfer(Body& body, const Place& to, const Place& from) {
  if (to.type->kind == Kind::Array && to.type->count() <= 5 && body.loop_depth < max_loop_depth &&
      body.random.chance(12)) {
    transfer_in_loop(body, to, from);
  } else if (to.type->is_aggregate() && body.random.chance(40)) {
    transfer_parts(body, to, from);
  } else if (to.type == from.type && body.random.chance(25)) {
    copy_place(body, to, from);
  } else {
    store(body, to, converted(body, load_raw(body, from), to.type));
  }
}

void disturb(Body& body, const Place& copy, const Place& source) {
  somewhere(body, [&] {
    switch (body.random.below(6)) {
      case 0: return interlude(body);
      case 1: return barrier(body);
      case 2: return store_part(body, copy);
      default: return store_part(body, source.writable ? source : copy);
    }
  });
}

}  // namespace

bool read_through_copy(Body& body) {
  with_local_results(body, [&] {
    const Place source = draw_copy_source(body);
    // Early versions let a local have a buffer's layout.
    const bool keeps_layout = source.type->kind == Kind::Array && !body.profile.at_least(4) && body.random.chance(30);
    Place copy =
        new_variable(body, source.type->logical == nullptr || keeps_layout ? source.type : source.type->logical);
    copy.external = source.external;
    transfer(body, copy, source);
    for (unsigned reads = body.random.between(1, 3); reads > 0; --reads) {
      if (body.random.chance(25)) disturb(body, copy, source);
      somewhere(body, [&] {
        observe_value(body, load_part(body, copy, 70));
        if (body.random.chance(10)) disturb(body, copy, source);
      });
    }
    if (body.random.chance(15)) body.scope().places.push_back(copy);
  });
  return true;
}

}  // namespace hone::generator
