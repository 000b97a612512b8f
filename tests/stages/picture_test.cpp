// Linked pipelines on a real driver: they draw the same picture before and after.
#include "stages/pipelines.h"
#include "stages/scene.h"

namespace hone::check::testing {
namespace {

class LinkedPicture : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!lavapipe_) GTEST_SKIP() << "lavapipe is not installed; Debian has it in mesa-vulkan-drivers";
  }

  /// Of two stages, or of all five.
  static StageModules modules_of(const Stages& stages) {
    StageModules modules = {{VK_SHADER_STAGE_VERTEX_BIT, stages.front()},
                            {VK_SHADER_STAGE_FRAGMENT_BIT, stages.back()}};
    if (stages.size() == 2) return modules;
    modules[VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT] = stages[1];
    modules[VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT] = stages[2];
    modules[VK_SHADER_STAGE_GEOMETRY_BIT] = stages[3];
    return modules;
  }

  void expect_same_picture(const Stages& stages) const {
    const Scene scene(*lavapipe_, modules_of(stages), 1);
    const Picture expected = scene.picture_of(modules_of(stages));
    ASSERT_GT(Coverage(expected).colours, 50U);
    for (const bool packs : {false, true}) {
      const PipelineResult result = linked(stages, {.pack_locations = packs});
      EXPECT_LT(result.varyings_after.components, result.varyings_before.components);
      EXPECT_EQ(differing_pixels(expected, scene.picture_of(modules_of(words_of(result)))), 0U) << packs;
    }
  }

 private:
  std::unique_ptr<Lavapipe> lavapipe_ = Lavapipe::open();
};

TEST_F(LinkedPicture, OfFiveStages) { expect_same_picture(five_stages()); }

TEST_F(LinkedPicture, OfATexturedSurface) {
  expect_same_picture(
      {vertex_with(R"(layout(binding = 0) uniform U { mat4 m; };
                      @0 out vec4 uv; @1 out vec3 view; @2 out float fog; @3 flat out float id; @4 out vec2 shine;)",
                   "uv = vec4(q.xy, 0, 1); view = -(m * p).xyz; fog = view.z; id = q.z; shine = q.zw * 2.0;"),
       fragment_with(R"(layout(binding = 1) uniform sampler2D image;
                        @0 in vec4 uv; @1 in vec3 view; @2 in float fog; @3 flat in float id; @4 in vec2 shine;)",
                     "textureProj(image, uv) + vec4(view * shine.y, fog * id)")});
}

}  // namespace
}  // namespace hone::check::testing
