// Constants, with a liking for the values at which folding goes wrong.
#pragma once

#include "generator/program.h"

namespace hone::generator {

/// Of a scalar or vector type, with the same number in every component.
Value integer_constant(Program& program, TypeRef type, uint64_t bits);
Value float_constant(Program& program, TypeRef type, int quarters);
Value bool_constant(Program& program, bool truth);
Value undefined(Program& program, TypeRef type);

uint64_t random_integer(Random& random, unsigned width);
Value random_constant(Program& program, TypeRef type);

}  // namespace hone::generator
