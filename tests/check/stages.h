// The shaders in shaders/stages/, before and after a conversion of their inputs and outputs.
#pragma once

#include <fstream>
#include <iterator>
#include <spirv-tools/libspirv.hpp>
#include <stdexcept>

#include "check/pairs.h"
#include "hone/hone.h"

namespace hone::check::testing {

/// `lift` is added to each clip and cull distance. From 2 on, none is negative.
inline Binary compile_stage(const std::string& stage, int lift = 0, int clip_count = 3) {
  const auto read = [](const std::string& name) {
    std::ifstream file(HONE_SHADERS "/stages/" + name + ".glsl");
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  const std::string common = stage == "mesh" ? "" : read("common");
  const std::string macros = "#define LIFT " + std::to_string(lift) + ".0\n#define CLIPS " + std::to_string(clip_count);
  return compile_glsl(stage, macros + '\n' + common + read(stage));
}

/// Throws unless the output is valid for Vulkan.
inline Result convert_stage(const Binary& module, const std::vector<std::string>& conversions,
                            Preset preset = Preset::None) {
  Result result = Context().optimize(module, {.preset = preset, .conversions = conversions});
  if (!result.ok()) throw std::runtime_error(result.error);
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  std::string complaint;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) { complaint = text; });
  if (!tools.Validate(result.words)) throw std::runtime_error("the output is invalid: " + complaint);
  return result;
}

}  // namespace hone::check::testing
