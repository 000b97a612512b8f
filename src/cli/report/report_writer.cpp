// The page is the same JSON, inside a text that holds the script and the styles which show it.
#include "cli/report/report_writer.h"

#include <cerrno>

namespace hone::cli {
namespace {

constexpr char page_letters[] = {
#include "page.inc"
};
constexpr std::string_view page_text(page_letters, sizeof page_letters);
constexpr std::string_view place_of_json = "REPORT_JSON";

constexpr size_t max_bytes_in_memory = size_t{1} << 20;

}  // namespace

ReportWriter::ReportWriter(const ReportPaths& paths) {
  if (!paths.json.empty()) spools_.push_back({paths.json, ReportJson::opening(), {}});
  if (paths.html.empty()) return;
  const size_t place = page_text.find(place_of_json);
  spools_.push_back({paths.html, std::string(page_text.substr(0, place)) + ReportJson::opening(),
                     page_text.substr(place + place_of_json.size())});
}

void ReportWriter::add(const ModuleRecord& record) {
  const std::string text = json_.add(record);
  for (Spool& spool : spools_) {
    if (spool.rest.size() > max_bytes_in_memory) spool.spill();
    spool.rest += text;
  }
}

std::vector<os::OutputFile> ReportWriter::finish() {
  std::vector<os::OutputFile> files;
  for (Spool& spool : spools_) {
    spool.rest.append(json_.closing()).append(spool.ending);
    files.push_back({spool.path, std::as_bytes(std::span(spool.rest)), spool.start.get()});
  }
  return files;
}

void ReportWriter::Spool::spill() {
  const auto fail = [&](std::error_code error) {
    throw Failure(path, "cannot write a temporary file: " + error.message());
  };
  if (!start) {
    std::FILE* file = nullptr;
    if (const std::error_code error = os::open_temporary_file(file)) fail(error);
    start.reset(file);
  }
  if (std::fwrite(rest.data(), 1, rest.size(), start.get()) != rest.size() || std::fflush(start.get()) != 0)
    fail({errno, std::generic_category()});
  rest.clear();
}

}  // namespace hone::cli
