// The lowerings of inputs and outputs on a real driver: a pipeline draws the same picture before and after.
#include "check/drawing.h"

#include <algorithm>
#include <cmath>

#include "check/stages.h"

namespace hone::check::testing {
namespace {

constexpr int no_clipping = 2;
// Mesa 22.3 culls everything if the cull distances, which follow these, straddle two groups of four.
constexpr int clip_count = 5;

const std::map<std::string, VkShaderStageFlagBits> stage_bits = {{"vert", VK_SHADER_STAGE_VERTEX_BIT},
                                                                 {"tesc", VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
                                                                 {"tese", VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
                                                                 {"geom", VK_SHADER_STAGE_GEOMETRY_BIT},
                                                                 {"frag", VK_SHADER_STAGE_FRAGMENT_BIT}};

ptrdiff_t drawn_pixels(const Picture& picture) {
  return std::ranges::count_if(picture, [](const auto& pixel) { return pixel[3] != 0; });
}

/// The driver may round two forms of a shader differently.
size_t differing_channels(const Picture& a, const Picture& b) {
  size_t count = 0;
  for (size_t i = 0; i < a.size() * 4; ++i) count += std::abs(a[i / 4][i % 4] - b[i / 4][i % 4]) <= 1e-3F ? 0 : 1;
  return count;
}

class Drawing : public ::testing::TestWithParam<std::vector<std::string>> {
 protected:
  void SetUp() override {
    if (!lavapipe_) GTEST_SKIP() << "lavapipe is not installed; Debian has it in mesa-vulkan-drivers";
  }

  static StageModules compile(int lift) {
    StageModules modules;
    for (const std::string& stage : GetParam()) modules[stage_bits.at(stage)] = compile_stage(stage, lift, clip_count);
    return modules;
  }

  Picture picture_of(const StageModules& modules) const { return draw(*lavapipe_, modules, 6); }

  void expect_same_picture(const StageModules& before, const std::vector<std::string>& conversions) const {
    const Picture expected = picture_of(before);
    ASSERT_GT(drawn_pixels(expected), 50);
    for (const Preset preset : {Preset::None, Preset::Performance}) {
      StageModules after;
      for (const auto& [stage, module] : before) {
        Result result = convert_stage(module, conversions, preset);
        EXPECT_FALSE(result.interface_map.empty());
        after[stage] = std::move(result.words);
      }
      EXPECT_EQ(differing_channels(picture_of(after), expected), 0U)
          << conversions.back() << (preset == Preset::None ? "" : " with -O");
    }
  }

 private:
  std::unique_ptr<Lavapipe> lavapipe_ = Lavapipe::open();
};

TEST_P(Drawing, PackedDistancesStillClipAndCull) {
  const StageModules modules = compile(0);
  EXPECT_LT(drawn_pixels(picture_of(modules)), drawn_pixels(picture_of(compile(no_clipping))) / 2);
  expect_same_picture(modules, {"lower-clip-cull-distances"});
}

// Varyings clip nothing, so the picture shows only that the values arrive.
TEST_P(Drawing, DistancesArriveThroughVaryings) {
  expect_same_picture(compile(no_clipping), {"lower-clip-cull-distances=12"});
}

TEST_P(Drawing, MembersOfBlocksArriveOnTheirOwn) {
  const StageModules modules = compile(0);
  expect_same_picture(modules, {"split-per-member-structs"});
  expect_same_picture(modules, {"split-per-member-structs", "interface-variable-scalar-replacement"});
}

INSTANTIATE_TEST_SUITE_P(Lavapipe, Drawing,
                         ::testing::Values(std::vector<std::string>{"vert", "frag"},
                                           std::vector<std::string>{"vert", "tesc", "tese", "geom", "frag"}),
                         [](const auto& row) { return "to_" + row.param[row.param.size() - 2]; });

}  // namespace
}  // namespace hone::check::testing
