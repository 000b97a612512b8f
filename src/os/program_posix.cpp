#include <sys/ioctl.h>
#include <unistd.h>

#include "os/program.h"

namespace hone::os {

int run_program(int argc, char** argv, ProgramBody body) { return body({argv, argv + argc}); }

size_t terminal_columns() {
  constexpr size_t usual_columns = 80;
  if (isatty(STDERR_FILENO) == 0) return 0;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : usual_columns;
}

}  // namespace hone::os
