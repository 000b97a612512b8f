#include "cli/report/report_reader.h"

#include <nlohmann/json.hpp>

#include "cli/common/messages.h"
#include "cli/files/text.h"
#include "cli/report/record_json.h"

namespace hone::cli {
namespace {

using Json = nlohmann::json;

constexpr size_t max_report_gibibytes = 2;
/// No sum of the numbers in a file of that size overflows.
constexpr uint64_t max_number = uint64_t{1} << 36;

/// Null if there is none, or if `object` is no object.
const Json& member(const Json& object, const char* key) {
  static const Json none;
  const auto found = object.find(key);
  return found != object.end() ? *found : none;
}

uint64_t count_in(const Json& object, const char* key) {
  const Json& value = member(object, key);
  if (value.is_number_unsigned() && value.get<uint64_t>() <= max_number) return value.get<uint64_t>();
  throw Failure(in_quotes(key) + " is missing or is not a count");
}

std::string string_in(const Json& object, const char* key) {
  const Json& value = member(object, key);
  if (!value.is_string()) throw Failure(in_quotes(key) + " is missing or is not a string");
  return value.get<std::string>();
}

Scores scores_in(const Json& record, const char* key) {
  Scores scores{};
  naming_file(key, [&] {
    for (size_t i = 0; i < scores.size(); ++i) scores[i] = count_in(member(record, key), metrics[i].key);
  });
  return scores;
}

ReportedModule module_in(const Json& record) {
  std::string name = string_in(record, "name");
  if (record.contains("error")) return {std::move(name), string_in(record, "error")};
  return {std::move(name), std::nullopt, scores_in(record, "before"), scores_in(record, "after"),
          count_in(record, "microseconds")};
}

/// Takes each module out of the document as soon as it is complete, since a tree of them all would take gigabytes.
class ReportParser {
 public:
  std::vector<ReportedModule> parse(std::string_view text) {
    const Json rest = parse_json(text);
    if (!member(rest, "version").is_number_unsigned()) throw Failure("not a report of hone's: it has no version");
    const auto version = member(rest, "version").get<uint64_t>();
    if (version > report_version) {
      throw Failure("the report has version " + std::to_string(version) + ", and this hone reads up to " +
                    std::to_string(report_version) + "; use a newer hone");
    }
    if (!member(rest, "modules").is_array()) throw Failure("not a report of hone's: it has no list of modules");
    if (fault_) throw Failure(*fault_);
    return std::move(modules_);
  }

 private:
  using Event = Json::parse_event_t;

  Json parse_json(std::string_view text) {
    try {
      return Json::parse(text, [&](int depth, Event event, Json& value) { return keeps(depth, event, value); });
    } catch (const Json::exception& error) {
      // The library's text is "[its code] cause", and may go on to quote any amount of the file.
      const std::string_view what = error.what();
      const std::string_view cause = what.substr(0, what.find("; last read"));
      throw Failure("not JSON:" + std::string(cause.substr(cause.find(']') + 1)));
    }
  }

  bool keeps(int depth, Event event, const Json& value) {
    if (depth == 1 && event == Event::key) in_modules_ = value == "modules";
    const bool is_complete = event == Event::object_end || event == Event::array_end || event == Event::value;
    if (depth != 2 || !in_modules_ || !is_complete) return true;
    try {
      if (!fault_) modules_.push_back(module_in(value));
    } catch (const Failure& failure) {
      // It can wait: a newer version, wherever that stands, is the better explanation.
      fault_ = "module " + std::to_string(modules_.size() + 1) + ": " + failure.what();
    }
    return false;
  }

  std::vector<ReportedModule> modules_;
  std::optional<std::string> fault_;
  bool in_modules_ = false;
};

std::string read_report_text(const std::string& path) {
  os::FileContents contents;
  const std::error_code error = os::read_file(path, max_report_gibibytes << 30, contents);
  if (error == std::errc::file_too_large)
    throw Failure("larger than the limit of " + std::to_string(max_report_gibibytes) + " GiB");
  if (error) throw Failure("cannot read: " + error.message());
  return plain_text(bytes_of(contents));
}

}  // namespace

std::vector<ReportedModule> read_report(const std::string& path) {
  return naming_file(input_name(path), [&] {
    const std::string text = read_report_text(path);
    if (text.starts_with('<')) throw Failure("this is a page; hone diff reads what --report FILE.json writes");
    return ReportParser().parse(text);
  });
}

}  // namespace hone::cli
