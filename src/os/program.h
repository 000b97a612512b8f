// How a program starts.
#pragma once

#include <span>

namespace hone::os {

/// Takes the program's name and its arguments, in UTF-8, and returns the exit status.
using ProgramBody = int (*)(std::span<const char* const> words);

/// What `main` calls. While `body` runs, the standard streams carry its bytes unchanged.
int run_program(int argc, char** argv, ProgramBody body);

/// The width of the terminal that standard error goes to. Zero if it goes elsewhere.
size_t terminal_columns();

}  // namespace hone::os
