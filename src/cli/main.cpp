// Chooses the command, and turns whatever stops it into an error line and an exit status.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string_view>

#include "cli/arguments.h"
#include "cli/check_command.h"
#include "cli/messages.h"
#include "cli/optimize_command.h"

namespace hone::cli {
namespace {

int run(int (*command)(Words), Words words, int failure_status) {
  try {
    const int status = command(words);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Failure("<stdout>", "cannot write");
    return status;
  } catch (const std::bad_alloc&) {
    print(stderr, "error: out of memory\n");
  } catch (const std::exception& failure) {
    print_error(failure.what());
  }
  return failure_status;
}

}  // namespace
}  // namespace hone::cli

int main(int argc, char** argv) {
  using namespace hone::cli;
  const Words words = argc > 0 ? Words(argv + 1, argv + argc) : Words();
  if (!words.empty() && std::string_view(words[0]) == "check") {
    return run(check_command, words.subspan(1), exit_no_verdict);
  }
  return run(optimize_command, words, EXIT_FAILURE);
}
