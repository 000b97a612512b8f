#include "os/program.h"

namespace hone::os {

int run_program(int argc, char** argv, ProgramBody body) { return body({argv, argv + argc}); }

}  // namespace hone::os
