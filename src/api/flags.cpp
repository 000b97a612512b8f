// From the flags of the command line to `Options`.
#include "hone/hone.h"
#include "pipeline/plan.h"

namespace hone {

std::optional<std::string> add_flag(Options& options, std::string_view flag) {
  if (flag == "-O" || flag == "-Os") {
    options.preset = flag == "-O" ? Preset::Performance : Preset::Size;
    return {};
  }
  if (!flag.starts_with("--")) return "unknown flag";
  const std::string name(flag.substr(2));
  if (std::ranges::count(transformation_table, name, &TransformationRow::name) != 0) {
    options.transformations.push_back(name);
    return {};
  }
  try {
    plan_conversion(name);
  } catch (const InputError& error) {
    return error.what();
  }
  options.conversions.push_back(name);
  return {};
}

}  // namespace hone
