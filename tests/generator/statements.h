// Sequences of statements. A budget is roughly the number of ids that the code may define.
#pragma once

#include <vector>

#include "generator/program.h"

namespace hone::generator {

/// How much one program likes each kind of statement.
std::vector<unsigned> draw_statement_weights(Random& random);

/// Writes statements until the budget is spent or no block is open.
void statements(Body& body, unsigned budget);
/// The inside of a construct, which may be empty, dead, or end in an exit.
void nested_statements(Body& body, unsigned budget, unsigned exit_percent);

// The statements that hold others. Each returns false, having written nothing, if it does not fit here.
bool write_if(Body& body, unsigned budget);
bool write_switch(Body& body, unsigned budget);
bool write_loop(Body& body, unsigned budget);
bool write_call(Body& body, unsigned budget);

}  // namespace hone::generator
