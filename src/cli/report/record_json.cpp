#include "cli/report/record_json.h"

#include <numeric>

#include "cli/common/json.h"

namespace hone::cli {
namespace {

std::string json_measures(const Measures& measures) {
  JsonObject classes;
  for (size_t i = 0; i < instruction_class_names.size(); ++i)
    classes.add_number(instruction_class_names[i], measures.instructions[i]);
  return JsonObject()
      .add_number("bytes", measures.bytes)
      .add_number("instructions", std::reduce(measures.instructions.begin(), measures.instructions.end()))
      .add_number("peak_live", measures.peak_live)
      .add("classes", classes.text())
      .text();
}

std::string json_remark(const Remark& remark) {
  JsonObject object;
  object.add_string("kind", remark.kind).add_string("reason", remark.reason).add_string("message", remark.message);
  if (!remark.variable.empty()) object.add_string("variable", remark.variable);
  if (!remark.function.empty()) object.add_string("function", remark.function);
  if (!remark.file.empty() || remark.line != 0) object.add_string("file", remark.file).add_number("line", remark.line);
  return object.add_number("copies", remark.copies).text();
}

std::string json_record(const ModuleRecord& record) {
  JsonObject object;
  object.add_string("name", record.name);
  if (record.error) return object.add_string("error", *record.error).text();

  constexpr std::string_view rule_prefix = "rule:";
  JsonObject transformations;
  JsonObject rules;
  for (const auto& [name, count] : record.statistics) {
    const bool is_rule = name.starts_with(rule_prefix);
    (is_rule ? rules : transformations).add_number(name.substr(is_rule ? rule_prefix.size() : 0), count);
  }
  JsonObject removed;
  removed.add("bindings", json_array(record.removed.bindings, json_place))
      .add("inputs", json_array(record.removed.inputs, json_place))
      .add("outputs", json_array(record.removed.outputs, json_place));
  return object.add_number("microseconds", record.time.count())
      .add("before", json_measures(record.before))
      .add("after", json_measures(record.after))
      .add("removed", removed.text())
      .add("transformations", transformations.text())
      .add("rules", rules.text())
      .add("remarks", json_array(record.remarks, json_remark))
      .add("warnings", json_array(record.warnings, json_string))
      .text();
}

void accumulate(Measures& sum, const Measures& more) {
  sum.bytes += more.bytes;
  sum.peak_live += more.peak_live;
  for (size_t i = 0; i < sum.instructions.size(); ++i) sum.instructions[i] += more.instructions[i];
}

}  // namespace

std::string ReportJson::opening() {
  return "{\n  \"version\": " + std::to_string(report_version) + ",\n  \"hone\": " + json_string(version()) +
         ",\n  \"modules\": [";
}

std::string ReportJson::add(const ModuleRecord& record) {
  if (record.error) {
    ++failed_;
  } else {
    time_ += record.time;
    accumulate(before_, record.before);
    accumulate(after_, record.after);
  }
  return (modules_++ == 0 ? "\n    " : ",\n    ") + json_record(record);
}

std::string ReportJson::closing() const {
  JsonObject totals;
  totals.add_number("modules", modules_)
      .add_number("failed", failed_)
      .add_number("microseconds", time_.count())
      .add("before", json_measures(before_))
      .add("after", json_measures(after_));
  JsonObject summaries;
  for (const TransformationInfo& each : transformations()) summaries.add_string(each.name, each.summary);
  return "\n  ],\n  \"totals\": " + totals.text() + ",\n  \"summaries\": " + summaries.text() + "\n}\n";
}

}  // namespace hone::cli
