// Optimizes the stages of one pipeline together through the C++ API, and says what became of their varyings.
//
//   hone-pipeline-example a.vert.spv a.frag.spv
#include <hone/pipeline.h>

#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
  const std::vector<const char*> paths(argv + 1, argv + argc);
  std::vector<std::vector<uint32_t>> files;
  for (const char* path : paths) {
    std::ifstream input(path, std::ios::binary);
    if (!input) {
      std::cerr << path << ": cannot read\n";
      return 1;
    }
    std::vector<uint32_t>& words = files.emplace_back();
    for (uint32_t word = 0; input.read(reinterpret_cast<char*>(&word), sizeof word);) words.push_back(word);
  }

  const std::vector<std::span<const uint32_t>> modules(files.begin(), files.end());
  const hone::PipelineResult result = hone::optimize_pipeline(modules, {.pack_locations = true});
  if (!result.ok()) {
    std::cerr << (result.faulty_module ? paths[*result.faulty_module] : "error") << ": " << result.error << '\n';
    return 1;
  }

  // An engine would now hand each stage's words to vkCreateShaderModule.
  for (const hone::StageResult& stage : result.stages)
    std::cout << stage.stage << ": " << stage.words.size() << " words\n";
  std::cout << result.varyings_before.locations << " locations became " << result.varyings_after.locations << '\n';
}
