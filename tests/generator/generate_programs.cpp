// Writes generated programs to files.

#include <iostream>
#include <string>
#include <string_view>

#include "generator/generator.h"
#include "generator/tool_support.h"

int main(int argc, char** argv) {
  using namespace hone::generator;
  const bool resources = argc > 1 && std::string_view(argv[1]) == "--resources";
  const int first = resources ? 2 : 1;
  if (argc != first + 3) {
    std::cerr << "usage: generate_programs [--resources] FIRST_SEED COUNT FOLDER\n\n"
                 "Writes FOLDER/SEED.spv for each seed. With --resources, the programs need --legalize-hlsl.\n";
    return 2;
  }
  try {
    const uint64_t first_seed = parse_number(argv[first]);
    const uint64_t count = parse_number(argv[first + 1]);
    const std::filesystem::path folder = argv[first + 2];
    std::filesystem::create_directories(folder);
    for (uint64_t seed = first_seed; seed - first_seed < count; ++seed) {
      write_module(folder / (std::to_string(seed) + ".spv"), resources ? generate_unlegalized(seed) : generate(seed));
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "generate_programs: " << error.what() << '\n';
    return 2;
  }
}
