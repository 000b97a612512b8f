#include "cli/command_line.h"
#include "os/program.h"

int main(int argc, char** argv) { return hone::os::run_program(argc, argv, hone::cli::run_command_line); }
