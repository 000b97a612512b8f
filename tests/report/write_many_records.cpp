// write_many_records COUNT REPORT...
//
// Writes the report of a build that is too large to run in a test. Module N is "mN.spv", and has 1000 + 7919 N mod
// COUNT bytes when optimized. Each thousandth one fails.
#include <cstdlib>

#include "cli/files/module_file.h"
#include "cli/report/report_writer.h"

namespace hone::cli {
namespace {

ModuleRecord made_up_record(uint64_t number, uint64_t count) {
  std::string name = "m" + std::to_string(number) + ".spv";
  if (number % 1000 == 999) return failure_record(std::move(name), "<b>broken</b>");
  return {.name = std::move(name),
          .before = {.bytes = 1000 + count, .instructions = {100}},
          .after = {.bytes = 1000 + 7919 * number % count, .instructions = {number % 100}}};
}

void write_report(uint64_t count, std::span<char*> files) {
  ReportPaths paths;
  for (const char* file : files) paths.add(file);
  ReportWriter writer(paths);
  for (uint64_t number = 0; number < count; ++number) writer.add(made_up_record(number, count));
  write_output_files(writer.finish());
}

}  // namespace
}  // namespace hone::cli

int main(int argc, char** argv) try {
  if (argc < 3) throw hone::cli::Failure("give a count and the report's files");
  hone::cli::write_report(std::strtoull(argv[1], nullptr, 10), std::span(argv + 2, argv + argc));
  return EXIT_SUCCESS;
} catch (const std::exception& failure) {
  hone::cli::print_error(failure.what());
  return EXIT_FAILURE;
}
