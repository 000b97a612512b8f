#include "generator/optimizer.h"

#include <memory>

namespace hone::generator {

Optimizer hone_optimizer() {
  return [context = std::make_shared<Context>()](std::span<const uint32_t> words, const Options& options) {
    return context->optimize(words, options);
  };
}

Options random_list(Random& random) {
  Options options{.preset = Preset::None};
  // Few transformations leave each other's input raw; nearly all show which one the others depend on.
  const unsigned percent = random.pick({15U, 50U, 85U});
  for (const TransformationInfo& transformation : transformations()) {
    if (random.chance(percent)) options.transformations.emplace_back(transformation.name);
  }
  if (options.transformations.empty() && !transformations().empty()) {
    options.transformations.emplace_back(random.pick(transformations()).name);
  }
  return options;
}

std::string flags_of(const Options& options) {
  std::string flags = options.preset == Preset::Performance ? " -O" : options.preset == Preset::Size ? " -Os" : "";
  for (const std::string& name : options.transformations) flags += " --" + name;
  for (const std::string& name : options.conversions)
    flags += name.find(' ') == std::string::npos ? " --" + name : " '--" + name + "'";
  if (options.preserve_bindings) flags += " --preserve-bindings";
  if (options.preserve_interface) flags += " --preserve-interface";
  if (options.preserve_spec_constants) flags += " --preserve-spec-constants";
  if (options.print_steps) flags += " --print-all";
  return flags.erase(0, 1);
}

}  // namespace hone::generator
