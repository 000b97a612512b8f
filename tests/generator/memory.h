// Variables, access chains, loads and stores.
#pragma once

#include <optional>

#include "generator/program.h"

namespace hone::generator {

/// One of the scope's places that `accepts`, with a liking for the recent.
template <class Predicate>
std::optional<Place> find_place(Body& body, Predicate accepts) {
  std::vector<Place> found;
  for (const Place& place : body.scope().places) {
    if (accepts(place)) found.push_back(place);
  }
  if (found.empty()) return std::nullopt;
  return found[body.random.recent(found.size())];
}

/// How many indices in a hundred are computed at run time, unless a statement asks for more.
inline constexpr unsigned usually_dynamic = 18;

Id constant_index(Body& body, unsigned index);
/// An access chain to a part of type `type`. The indices are ids.
Place chain(Body& body, const Place& base, TypeRef type, const Words& indices);
/// A pointer to any part of type `wanted`.
Place reach(Body& body, Place place, TypeRef wanted, unsigned dynamic_percent = usually_dynamic);
/// A pointer to a part of `place`, by constant indices.
Place part_of(Body& body, const Place& place, const Words& path);
Value load(Body& body, const Place& place);
/// A load that stays out of the scope, so it may hold undefined parts and floats without a bound.
Value load_raw(Body& body, const Place& place);
void store(Body& body, const Place& place, const Value& value);
void copy_place(Body& body, const Place& to, const Place& from);
Value load_part(Body& body, const Place& place, unsigned dynamic_percent = usually_dynamic);
void store_part(Body& body, const Place& place, unsigned dynamic_percent = usually_dynamic);
/// Whether a u32 in the place can be updated atomically.
bool takes_atomics(const Place& place);
void atomic_update(Body& body, const Place& place);
/// In a compute shader: a control barrier if the current block is uniform, and a memory barrier if not.
void barrier(Body& body);
/// Stores to all of `place`, at once or part by part.
void fill(Body& body, const Place& place);

/// A new local variable, which is in no scope as it holds nothing yet.
Place new_variable(Body& body, TypeRef type, Id initializer = 0);
/// The same in the Function, Private or Workgroup storage class.
Place new_variable_anywhere(Body& body, TypeRef type, Id initializer = 0);
/// A new local variable that holds something, and is in the scope.
Place declare_variable(Body& body, TypeRef type);
/// A load from any place that holds a `type`.
std::optional<Value> load_of_type(Body& body, TypeRef type);

// Statements. Each returns false, having written nothing of note, if the scope lacks what it needs.
bool load_something(Body& body);
bool store_something(Body& body);
bool update_something(Body& body);
bool copy_memory(Body& body);
bool store_through_modf(Body& body);
bool update_atomically(Body& body);
bool exchange_in_workgroup(Body& body);

}  // namespace hone::generator
