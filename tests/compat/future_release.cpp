// Runs the optimizer beside a SPIRV-Tools that gives a version which hone does not know.
#include <iostream>
#include <spirv-tools/optimizer.hpp>

extern "C" [[gnu::visibility("default")]] const char* spvSoftwareVersionString() { return "v2099.1"; }

int main() {
  std::vector<uint32_t> words;
  spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_0)
      .Assemble("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450", &words);
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_0);
  optimizer.SetMessageConsumer(
      [](auto /*level*/, auto /*source*/, auto /*position*/, auto text) { std::cout << text; });
  const bool with = optimizer.Run(words.data(), words.size(), &words, spvtools::OptimizerOptions());
  const bool without = optimizer.Run(words.data(), words.size(), &words);
  std::cout << "\nwith options: " << (with ? "ran" : "failed") << ", without: " << (without ? "ran" : "failed") << '\n';
}
