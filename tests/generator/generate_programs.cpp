// Writes generated programs to files.

#include <iostream>
#include <string>

#include "generator/generator.h"
#include "generator/tool_support.h"

int main(int argc, char** argv) {
  using namespace hone::generator;
  if (argc != 4) {
    std::cerr << "usage: generate_programs FIRST_SEED COUNT FOLDER\n\nWrites FOLDER/SEED.spv for each seed.\n";
    return 2;
  }
  try {
    const uint64_t first_seed = parse_number(argv[1]);
    const uint64_t count = parse_number(argv[2]);
    const std::filesystem::path folder = argv[3];
    std::filesystem::create_directories(folder);
    for (uint64_t seed = first_seed; seed - first_seed < count; ++seed) {
      write_module(folder / (std::to_string(seed) + ".spv"), generate(seed));
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "generate_programs: " << error.what() << '\n';
    return 2;
  }
}
