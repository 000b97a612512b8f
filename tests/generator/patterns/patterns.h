// Statements that write the shape that some transformation looks for, which chance alone would seldom produce. Each
// spoils its shape at times, so that the transformation must not fire, and makes sure that a wrong one would show.
//
// Each leaves a block open, and returns false, having written nothing of note, if it does not fit here.
#pragma once

#include "generator/program.h"

namespace hone::generator {

inline constexpr unsigned least_pattern_budget = 16;

// Memory.
bool work_on_arrays(Body& body);
bool look_up_in_table(Body& body);
bool read_through_copy(Body& body);
bool access_repeatedly(Body& body);

// Values.
bool combine_few_values(Body& body);
bool carry_composite(Body& body);
bool rotate_in_loop(Body& body);
bool use_in_one_arm(Body& body);

// Branches.
bool repeat_in_both_arms(Body& body);
bool short_circuit(Body& body);
bool set_and_test_flag(Body& body);
bool test_again(Body& body);
bool discard_conditionally(Body& body);

// Code that relies on the test before it.
bool guard_hazard(Body& body);
bool work_in_loop(Body& body);
bool probe_range(Body& body);

}  // namespace hone::generator
