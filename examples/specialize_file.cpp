// Prepares material.frag once, and makes a variant of it for each of a few materials, as an engine would for pipelines.
//
//   glslang -V material.frag -o material.spv && hone-specialize-example material.spv
#include <hone/specialize.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <fstream>
#include <iostream>

namespace {

struct Material {
  uint32_t has_texture;  // a VkBool32
  int32_t light_count;
  uint32_t tone_map;
  float fog_density;
};

constexpr std::array<hone::SpecializationEntry, 4> entries = {{
    {0, offsetof(Material, has_texture), sizeof(uint32_t)},
    {1, offsetof(Material, light_count), sizeof(int32_t)},
    {2, offsetof(Material, tone_map), sizeof(uint32_t)},
    {3, offsetof(Material, fog_density), sizeof(float)},
}};

}  // namespace

int main(int argc, char** argv) {
  std::ifstream input(argc == 2 ? argv[1] : "", std::ios::binary);
  if (!input) {
    std::cerr << "usage: hone-specialize-example MATERIAL.spv\n";
    return 1;
  }
  std::vector<uint32_t> words;
  for (uint32_t word = 0; input.read(reinterpret_cast<char*>(&word), sizeof word);) words.push_back(word);

  const hone::PreparedModule shader(words);  // when the shader is loaded

  for (const Material material : {Material{1, 8, 1, 0.02F}, Material{1, 2, 0, 0}, Material{0, 0, 0, 0}}) {
    // With Vulkan's struct at hand, this is hone::SpecializationInfo::from_vulkan(info).
    const hone::SpecializationInfo values{entries.size(), entries.data(), sizeof material, &material};
    const auto start = std::chrono::steady_clock::now();
    const hone::Result variant = shader.specialize(values, hone::Unset::TakeDefaults);  // on any thread
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    if (!variant.ok()) {
      std::cerr << argv[1] << ": " << variant.error << '\n';
      return 1;
    }
    std::cout << material.light_count << " lights: " << words.size() << " words became " << variant.words.size()
              << " in " << time.count() << " microseconds\n";
  }
}
