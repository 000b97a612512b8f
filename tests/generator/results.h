// Makes what a program computes observable. Integers are hashed, so a wrong value, order or count shows exactly.
// Floats are summed apart from them, so rounding never reaches the hash.
#pragma once

#include "generator/program.h"

namespace hone::generator {

void clear_results(Body& body);
/// Folds some of the values that nothing has read yet into the results.
void observe(Body& body);
/// Has to come before each return from an entry point.
void publish_results(Body& body);

}  // namespace hone::generator
