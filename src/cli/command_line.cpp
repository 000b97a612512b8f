#include "cli/command_line.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "cli/check_command.h"
#include "cli/common/messages.h"
#include "cli/files/text.h"
#include "cli/optimize_command.h"
#include "cli/pipeline_command.h"
#include "cli/report/diff_command.h"

namespace hone::cli {
namespace {

/// Windows has its own separator, a suffix, and no regard for case.
Persona persona_of(std::string_view program) {
  const std::string name = lower_case(program.substr(program.find_last_of("/\\") + 1));
  return name == "spirv-opt" || name == "spirv-opt.exe" ? Persona::SpirvOpt : Persona::Hone;
}

template <class Command>
int run(Command command, int failure_status) {
  try {
    const int status = command();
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

int run_command_line(Words words) {
  const Persona persona = words.empty() ? Persona::Hone : persona_of(words.front());
  const Words rest = words.subspan(words.empty() ? 0 : 1);
  // To spirv-opt, "check" is a file's name.
  const std::string_view name = persona == Persona::Hone && !rest.empty() ? rest.front() : "";
  if (name == "check") return run([&] { return check_command(rest.subspan(1)); }, exit_no_verdict);
  if (name == "diff") return run([&] { return diff_command(rest.subspan(1)); }, EXIT_FAILURE);
  if (name == "pipeline") return run([&] { return pipeline_command(rest.subspan(1)); }, EXIT_FAILURE);
  return run([&] { return optimize_command(rest, persona); }, EXIT_FAILURE);
}

}  // namespace hone::cli
