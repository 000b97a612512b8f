// Many loads and stores through a few pointers into one variable, which are equal, overlap, or only may do so.

#include "generator/expressions.h"
#include "generator/memory.h"
#include "generator/patterns/constructs.h"
#include "generator/patterns/patterns.h"
#include "generator/results.h"

namespace hone::generator {
namespace {

class RepeatedAccesses {
 public:
  explicit RepeatedAccesses(Body& body) : body_(body) {}

  void write() {
    TypeRef type = variable_.type;
    while (!type->is_scalar()) type = random_.pick(type->parts);
    for (unsigned count = random_.between(1, 3); count > 0; --count) add_routes(path_to(random_, variable_.type, type));
    for (unsigned steps = random_.between(3, 6); steps > 0; --steps) {
      somewhere(body_, [&] {
        do access();
        while (random_.chance(25));
      });
    }
    observe_value(body_, load(body_, some_pointer()));
  }

 private:
  struct Route {
    Place base;
    Words indices;
    Place end;
  };

  Place draw_variable() {
    const auto found = find_place(body_, [](const Place& place) {
      return place.writable && !place.is_chain && place.storage != spv::StorageClass::Function;
    });
    if (found && random_.chance(75)) return *found;
    const TypeRef element = random_.pick(body_.palette.integers);
    const TypeRef array = body_.types.array(random_.chance(70) ? element : body_.types.vector(element, 2), 2);
    const Place variable = new_variable_anywhere(body_, array);
    fill(body_, variable);
    return variable;
  }

  // One route for each declaration of the same memory.
  void add_routes(const Words& to_scalar) {
    Words path;
    Words indices;
    for (const Word index : to_scalar) {
      const TypeRef type = type_at(variable_.type, path);
      if (type->kind == Kind::Vector && random_.chance(40)) break;
      const bool is_dynamic = type->kind != Kind::Struct && random_.chance(type->kind == Kind::Array ? 65 : 20);
      indices.push_back(is_dynamic ? dynamic_index(body_, type->count()).id : constant_index(body_, index));
      path.push_back(index);
    }
    std::vector<Place> views{variable_};
    for (const Place& place : body_.program.globals.scope.places) {
      if (variable_.slot == Slot::Record && place.slot == Slot::Record && place.id != variable_.id)
        views.push_back(place);
    }
    for (const Place& view : views)
      routes_.push_back({view, indices, chain(body_, view, type_at(view.type, path), indices)});
  }

  Place some_pointer() {
    const Route route = random_.pick(routes_);
    return random_.chance(50) ? route.end : chain(body_, route.base, route.end.type, route.indices);
  }

  void access() {
    const Place place = some_pointer();
    switch (place.writable ? random_.below(14) : 0) {
      case 0:
      case 1:
      case 2:
      case 3: return observe_value(body_, load(body_, place));
      case 4: return store(body_, place, updated(body_, load(body_, place)));
      case 5: return store_back(place);
      case 6: return store_part(body_, variable_, 50);
      case 7: return random_.chance(50) ? barrier(body_) : interlude(body_);
      case 8:
        if (takes_atomics(place) && place.type == body_.types.u32()) return atomic_update(body_, place);
        return interlude(body_);
      default: return store(body_, place, bounded_operand(body_, place.type));
    }
  }

  // Changes nothing, unless something comes between.
  void store_back(const Place& place) {
    const Value old = load_raw(body_, place);
    if (random_.chance(60)) access();
    store(body_, place, old);
  }

  Body& body_;
  Random& random_ = body_.random;
  Place variable_ = draw_variable();
  std::vector<Route> routes_;
};

}  // namespace

bool access_repeatedly(Body& body) {
  with_local_results(body, [&] { RepeatedAccesses(body).write(); });
  return true;
}

}  // namespace hone::generator
