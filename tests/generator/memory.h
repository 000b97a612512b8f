// Variables, access chains, loads and stores.
#pragma once

#include <optional>

#include "generator/program.h"

namespace hone::generator {

/// A pointer to a part of `place`, by constant indices.
Place part_of(Body& body, const Place& place, const Words& path);
Value load(Body& body, const Place& place);
void store(Body& body, const Place& place, const Value& value);
/// Stores to all of `place`, at once or part by part.
void fill(Body& body, const Place& place);

/// A new local variable, which is in no scope as it holds nothing yet.
Place new_variable(Body& body, TypeRef type, Id initializer = 0);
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
