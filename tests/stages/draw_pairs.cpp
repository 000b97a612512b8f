// Draws each pair NAME.vert.spv and NAME.frag.spv on lavapipe, as it is and after `optimize_pipeline`, and counts its
// varyings against those after -O alone.
//
//   draw_pairs [--pack-locations] FOLDER/*.vert.spv
//
// Fails if a picture differs or is blank, or if no varying was saved in all.
#include <cstdio>
#include <set>

#include "check/subject.h"
#include "cli/files/module_file.h"
#include "hone/pipeline.h"
#include "stages/scene.h"

namespace hone::check::testing {
namespace {

constexpr auto vertex_stage = VK_SHADER_STAGE_VERTEX_BIT;
constexpr auto fragment_stage = VK_SHADER_STAGE_FRAGMENT_BIT;
constexpr std::string_view vertex_suffix = ".vert.spv";
constexpr uint64_t max_scenes = 12;
constexpr size_t least_pixels = picture_size * picture_size / 10;
constexpr size_t wanted_colours = 32;

/// By the interpreter's reading of the module, which owes nothing to the optimizer.
void count_outputs(std::span<const Word> words, VaryingCount& total) {
  Regions regions;
  Subject subject("a stage", words, regions);
  const Launch& launch = subject.prepare(subject.module().entries().front(), {});
  std::set<uint64_t> variables;
  std::set<uint32_t> locations;
  for (const Port& port : launch.outputs) {
    if (port.place.kind != Place::Location) continue;
    variables.insert(private_object(port.address));
    locations.insert(port.place.number);
    ++total.components;
  }
  total.variables += static_cast<uint32_t>(variables.size());
  total.locations += static_cast<uint32_t>(locations.size());
}

class Survey {
 public:
  Survey(const Lavapipe& lavapipe, bool packs) : lavapipe_(lavapipe), packs_(packs) {}

  void add(const std::string& name) {
    const StageModules before = {{vertex_stage, cli::read_module_file(name + ".vert.spv").words},
                                 {fragment_stage, cli::read_module_file(name + ".frag.spv").words}};
    const std::span<const uint32_t> modules[] = {before.at(vertex_stage), before.at(fragment_stage)};
    const PipelineResult linked = optimize_pipeline(modules, {.pack_locations = packs_});
    if (!linked.ok()) throw std::runtime_error(name + ": " + linked.error);
    count_outputs(Context().optimize(modules[0]).words, alone_);
    count_outputs(linked.stages[0].words, linked_);
    compare(name, before, {{vertex_stage, linked.stages[0].words}, {fragment_stage, linked.stages[1].words}});
  }

  [[nodiscard]] bool summarize() const {
    std::printf("%u pairs: %u the same, %u different or blank\n", pairs_, pairs_ - failures_, failures_);
    for (const auto& [title, count] : {std::pair("-O alone", alone_), std::pair("pipeline", linked_)}) {
      std::printf("%s: %u varyings, %u components, %u locations\n", title, count.variables, count.components,
                  count.locations);
    }
    return failures_ == 0 && linked_.variables < alone_.variables;
  }

 private:
  /// Made-up uniforms can move all out of view, or hide it in fog. Then another scene is tried.
  void compare(const std::string& name, const StageModules& before, const StageModules& after) {
    ++pairs_;
    for (uint64_t seed = 1; seed <= max_scenes; ++seed) {
      const Scene scene(lavapipe_, before, seed);
      const Picture expected = scene.picture_of(before);
      const Coverage coverage(expected);
      // A material can be of one colour.
      if (coverage.pixels < least_pixels || (coverage.colours < wanted_colours && seed <= max_scenes / 2)) continue;
      const size_t differing = differing_pixels(expected, scene.picture_of(after));
      std::printf("%s: %zu pixels of %zu colours, %zu differ\n", name.c_str(), coverage.pixels, coverage.colours,
                  differing);
      if (differing != 0) ++failures_;
      return;
    }
    std::printf("%s: blank\n", name.c_str());
    ++failures_;
  }

  const Lavapipe& lavapipe_;
  bool packs_;
  unsigned pairs_ = 0;
  unsigned failures_ = 0;
  VaryingCount alone_;
  VaryingCount linked_;
};

bool draw_pairs(std::vector<std::string> paths) {
  const std::unique_ptr<Lavapipe> lavapipe = Lavapipe::open();
  if (!lavapipe) throw std::runtime_error("lavapipe is not installed; Debian has it in mesa-vulkan-drivers");
  Survey survey(*lavapipe, std::erase(paths, "--pack-locations") != 0);
  if (paths.empty()) throw std::runtime_error("usage: draw_pairs [--pack-locations] NAME.vert.spv...");
  for (const std::string& path : paths) {
    if (!path.ends_with(vertex_suffix)) throw std::runtime_error(path + " does not end in .vert.spv");
    survey.add(path.substr(0, path.size() - vertex_suffix.size()));
    std::fflush(stdout);
  }
  return survey.summarize();
}

}  // namespace
}  // namespace hone::check::testing

int main(int argc, char** argv) {
  try {
    return hone::check::testing::draw_pairs({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "error: %s\n", failure.what());
    return 1;
  }
}
