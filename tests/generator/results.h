// Makes what a program computes observable. Integers are hashed, so a wrong value, order or count shows exactly.
// Floats are summed apart from them, so rounding never reaches the hash.
#pragma once

#include <functional>

#include "generator/program.h"

namespace hone::generator {

void clear_results(Body& body);
/// Folds some of the values that nothing has read yet into the results.
void observe(Body& body);
/// Folds a value into the results, or a sample of its scalars if it has many. Does nothing in quiet code.
void observe_value(Body& body, const Value& value);
/// Gathers the results of some code in local variables, so that it has no stores that its buffers could alias.
void with_local_results(Body& body, const std::function<void()>& write);
/// Has to come before each return from an entry point.
void publish_results(Body& body);

}  // namespace hone::generator
