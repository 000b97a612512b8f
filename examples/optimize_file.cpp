// Optimizes a SPIR-V file through the C++ API, and says how far it shrank and how long that took.
//
//   hone-example in.spv out.spv
#include <hone/hone.h>

#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: hone-example IN.spv OUT.spv\n";
    return 1;
  }

  std::ifstream input(argv[1], std::ios::binary);
  if (!input) {
    std::cerr << argv[1] << ": cannot read\n";
    return 1;
  }
  std::vector<uint32_t> words;
  for (uint32_t word = 0; input.read(reinterpret_cast<char*>(&word), sizeof word);) words.push_back(word);

  hone::Options options;             // those of -O
  options.preserve_bindings = true;  // as an engine with fixed descriptor layouts would ask

  hone::Context context;  // worth keeping, when there are more modules
  const auto start = std::chrono::steady_clock::now();
  const hone::Result result = context.optimize(words, options);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  for (const std::string& warning : result.warnings) std::cerr << argv[1] << ": warning: " << warning << '\n';
  if (!result.ok()) {
    std::cerr << argv[1] << ": " << result.error << '\n';
    return 1;
  }

  std::ofstream output(argv[2], std::ios::binary);
  for (const uint32_t word : result.words) output.write(reinterpret_cast<const char*>(&word), sizeof word);
  if (!output.flush()) {
    std::cerr << argv[2] << ": cannot write\n";
    return 1;
  }
  std::cout << words.size() << " words became " << result.words.size() << " in " << time.count() << " ms\n";
}
