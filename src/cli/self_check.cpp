#include "cli/self_check.h"

#include <algorithm>
#include <string>
#include <vector>

namespace hone::cli {
namespace {

bool contains(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::vector<std::string> permitted_in_order(const Options& options, const Optimizer& optimizer) {
  std::vector<std::string> names;
  for (const TransformationInfo& transformation : optimizer.transformations) {
    const bool by_preset = options.preset == Preset::Performance && transformation.in_performance_preset;
    if (by_preset || contains(options.transformations, transformation.name)) names.emplace_back(transformation.name);
  }
  return names;
}

}  // namespace

check::Report self_check(std::span<const uint32_t> input, std::span<const uint32_t> output, const Options& options,
                         const Optimizer& optimizer, const std::vector<uint8_t>& constant_data) {
  const std::vector<std::string> permitted = permitted_in_order(options, optimizer);
  check::Options settings = check::Options::thorough();
  settings.default_specs = contains(permitted, "freeze-spec-const");
  const auto compare = [&](std::span<const uint32_t> words, const std::vector<uint8_t>& data) {
    if (const auto& slot = options.constant_buffer) settings.buffers = {{slot->set, slot->binding, data}};
    return check::compare(input, words, settings);
  };
  check::Report report = compare(output, constant_data);
  if (report.verdict != check::Verdict::Differs) return report;

  Options prefix = options;
  prefix.preset = Preset::None;
  prefix.transformations.clear();
  prefix.constant_buffer.reset();
  prefix.on_step = nullptr;
  prefix.print_steps = false;
  for (const std::string& name : permitted) {
    prefix.transformations.push_back(name);
    if (name == "large-constants") prefix.constant_buffer = options.constant_buffer;
    const Result result = optimizer.optimize(input, prefix);
    if (!result.ok()) continue;
    check::Report earlier = compare(result.words, result.constant_data);
    if (earlier.verdict != check::Verdict::Differs) continue;
    earlier.message = "--" + name + " changes what the module computes: " + earlier.message;
    return earlier;
  }
  report.message = "the result computes something else, but not in a rerun: " + report.message;
  return report;
}

}  // namespace hone::cli
