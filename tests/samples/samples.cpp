#include "samples/samples.h"

#include <fstream>
#include <spirv-tools/libspirv.hpp>
#include <stdexcept>

namespace hone::samples {

Binary assemble(const std::string& text) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_0);
  std::string error;
  tools.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { error = message; });
  Binary binary;
  if (!tools.Assemble(text, &binary)) throw std::runtime_error("cannot assemble: " + error);
  return binary;
}

std::string disassemble(const Binary& binary) {
  std::string text;
  if (!spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Disassemble(binary, &text)) {
    throw std::runtime_error("cannot disassemble");
  }
  return text;
}

bool is_valid_for_vulkan(const Binary& binary) { return spvtools::SpirvTools(SPV_ENV_VULKAN_1_0).Validate(binary); }

Binary example_shader() {
  std::ifstream file(HONE_EXAMPLE_SHADER, std::ios::binary);
  Binary binary;
  for (uint32_t word = 0; file.read(reinterpret_cast<char*>(&word), sizeof word);) binary.push_back(word);
  if (binary.empty()) throw std::runtime_error("cannot read " HONE_EXAMPLE_SHADER);
  return binary;
}

Binary fragment_shader(const std::string& annotations, const std::string& declarations, const std::string& body) {
  return assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %out
    OpExecutionMode %main OriginUpperLeft
    OpName %out "out"
    OpDecorate %out Location 0
  )" + annotations +
                  R"(
    %void = OpTypeVoid
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %action = OpTypeFunction %void
    %out_pointer = OpTypePointer Output %float
    %out = OpVariable %out_pointer Output
  )" + declarations +
                  R"(
    %main = OpFunction %void None %action
    %entry = OpLabel
  )" + body + R"(
    OpReturn
    OpFunctionEnd
  )");
}

Binary shader_with_unused_interface() {
  return assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %input
    OpExecutionMode %main OriginUpperLeft
    OpName %descriptor "unused_descriptor"
    OpName %input "unused_input"
    OpName %constant "unused_spec_constant"
    OpDecorate %descriptor DescriptorSet 0
    OpDecorate %descriptor Binding 0
    OpDecorate %input Location 0
    OpDecorate %constant SpecId 0
    %void = OpTypeVoid
    %float = OpTypeFloat 32
    %sampler = OpTypeSampler
    %action = OpTypeFunction %void
    %sampler_pointer = OpTypePointer UniformConstant %sampler
    %input_pointer = OpTypePointer Input %float
    %constant = OpSpecConstant %float 1
    %descriptor = OpVariable %sampler_pointer UniformConstant
    %input = OpVariable %input_pointer Input
    %main = OpFunction %void None %action
    %entry = OpLabel
    OpReturn
    OpFunctionEnd
  )");
}

Binary shader_from_the_future() {
  constexpr uint32_t one_word = 1 << 16;
  Binary binary = fragment_shader();
  binary.insert(binary.end() - 2, one_word | 65000);  // before OpReturn and OpFunctionEnd
  return binary;
}

}  // namespace hone::samples
