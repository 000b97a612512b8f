// Turns a function's statements into code for the machine.
//
// Every statement runs as it stands. All that is decided here is where values are kept:
//  - A phi has a second set of registers, which each predecessor fills before it branches.
//  - A variable that is only ever loaded and stored whole lives in registers.
//  - A value that does not leave its block gives its registers back after its last use.
#pragma once

#include "check/load/code.h"

namespace hone::check {

class Program;

/// Throws CannotRun.
Function translate_function(Program& program, Id id);

}  // namespace hone::check
