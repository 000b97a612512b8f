// Ifs and loops whose contents a pattern dictates.
#pragma once

#include <functional>

#include "generator/program.h"

namespace hone::generator {

using Writer = std::function<void()>;
using Producer = std::function<Value()>;

/// An arm without a writer has no block. One of the arms has to reach the merge.
void when(Body& body, const Value& test, const Writer& then, const Writer& otherwise = {});
/// The value of the arm that ran, through a phi or a variable. An arm without a producer has no block, and yields
/// `fallback`, which also gives the type.
Value choose(Body& body, const Value& test, const Value& fallback, const Producer& then,
             const Producer& otherwise = {});

/// Takes the count and the values that this trip starts with, and gives those for the next.
using Trip = std::function<Values(const Value& count, const Values& carried)>;
enum class LoopTest : uint8_t { Top, Bottom };
/// Counts from 0 up to `trips`, a u32, and gives the header's phis. A test at the bottom makes at least one trip.
Values repeat(Body& body, const SmallNumber& trips, LoopTest test, const Values& initial, const Trip& trip);
/// The same with a few trips, constant or not, and either test.
Values repeat(Body& body, const Values& initial, const Trip& trip);
SmallNumber constant_trips(Body& body, unsigned trips);

/// Writes code in the current block, or at times under a condition or in a loop.
void somewhere(Body& body, const Writer& write);
/// A statement that has nothing to do with the pattern, or a conditional exit from it.
void interlude(Body& body);
/// Makes it show that the current block ran.
void leave_mark(Body& body);

/// A few levels of arrays and structs around a scalar or a vector.
TypeRef draw_nested_type(Body& body, unsigned least_levels = 0);

}  // namespace hone::generator
