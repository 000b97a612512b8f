// Takes the place of report_reader.cpp where the library that it needs was not found.
#include "cli/common/messages.h"
#include "cli/report/report_reader.h"

namespace hone::cli {

std::vector<ReportedModule> read_report(const std::string& /*path*/) {
  throw Failure(
      "hone diff needs nlohmann/json, which was not found when hone was built; install it (nlohmann-json3-dev on "
      "Debian), run CMake again and rebuild");
}

}  // namespace hone::cli
