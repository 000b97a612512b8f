// The comparison of whole pipelines can fail.
#include "stages/pipelines.h"

namespace hone::check::testing {
namespace {

::testing::AssertionResult pipelines_differ(const Stages& original, const Stages& optimized, const std::string& part) {
  const Report report = compare_stages(original, optimized);
  return ::testing::AssertionResult(report.verdict == Verdict::Differs &&
                                    report.message.find(part) != std::string::npos)
         << report.message;
}

TEST(PipelineCheck, JudgesVaryingsByWhatTheNextStageMakesOfThem) {
  const std::string outputs = "@0 out float a; @1 out float b;";
  const Binary vertex = vertex_with(outputs, "a = q.x; b = q.y;");
  const Binary fragment = fragment_with("@0 in float a;", "vec4(a)");
  const Binary swapped = vertex_with(outputs, "b = q.x; a = q.y;");
  EXPECT_EQ(compare_stages({vertex, fragment}, {fragment_with("@1 in float b;", "vec4(b)"), swapped}).verdict,
            Verdict::Same);
  EXPECT_TRUE(pipelines_differ({vertex, fragment}, {swapped, fragment}, "Fragment entry point"));
  EXPECT_TRUE(pipelines_differ({vertex, fragment}, {vertex_with(outputs, "b = q.y;"), fragment}, "undefined"));
  EXPECT_TRUE(pipelines_differ({vertex, fragment}, {vertex, fragment_with("@0 noperspective in float a;", "vec4(a)")},
                               "location 0"));
}

TEST(PipelineCheck, ComparesBuiltInsAndCapturedOutputs) {
  const std::string captured = "layout(location = 0, xfb_offset = 0) out float a;";
  const Binary fragment = fragment_with("", "vec4(1)");
  const Stages original = {vertex_with(captured, "a = q.x;"), fragment};
  EXPECT_TRUE(pipelines_differ(original, {vertex_with(captured, "a = q.y;"), fragment}, "location 0"));
  EXPECT_TRUE(pipelines_differ(original, {vertex_with(captured, "a = q.x; gl_Position.z = 0;"), fragment}, "Position"));
}

TEST(PipelineCheck, CarriesADifferenceThroughEveryStage) {
  Stages changed = five_stages();
  changed[0] = stage("vert", R"(@0 out vec4 a; @1 out vec2 unread; @2 out float gain; @3 out vec2 at; @4 out vec2 twin;
    void main() {
      int corner = gl_VertexIndex % 3;
      at = vec2(corner == 1 ? 0.9 : -0.9, corner == 2 ? 0.9 : -0.9);
      twin = at.yx; gain = 0.75; a = vec4(at * at.x, exp(at));
    })");
  EXPECT_TRUE(pipelines_differ(five_stages(), changed, "Fragment entry point"));
}

TEST(PipelineCheck, HasNoVerdictOnDifferentStages) {
  const Stages& five = five_stages();
  EXPECT_EQ(compare_stages({five[0], five[4]}, {five[3], five[4]}).message,
            "no verdict: the two pipelines have different stages");
}

}  // namespace
}  // namespace hone::check::testing
