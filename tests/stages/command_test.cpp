// `hone pipeline`, and `hone check` on pipelines.
#include "cli/fixture.h"
#include "stages/pipelines.h"

namespace hone::testing {
namespace {

class PipelineCommand : public CommandLine {
 protected:
  PipelineCommand() {
    using namespace check::testing;
    static const Stages pair = {vertex_with("@0 out vec4 a; @3 out vec2 b;", "a = q; b = p.xy;"),
                                fragment_with("@3 in vec2 b;", "b.xyxy")};
    write("src/a.vert.spv", to_bytes(pair[0]));
    write("src/a.frag.spv", to_bytes(pair[1]));
  }

  Exit pipeline(Strings flags) const {
    flags.insert(flags.begin(), {"pipeline", "src/a.frag.spv", "src/a.vert.spv"});
    return hone(flags);
  }

  std::string outputs_in(const std::string& file) const {
    Result module;
    module.words = to_words(read(file));
    return check::testing::outputs_of(module);
  }
};

TEST_F(PipelineCommand, WritesEachStageUnderItsName) {
  ASSERT_TRUE(succeeds_silently(pipeline({"-Os", "--validate", "--target-env", "vulkan1.2", "--check", "-o", "x/y"})));
  EXPECT_EQ(list("x/y"), (Strings{"a.frag.spv", "a.vert.spv"}));
  EXPECT_EQ(outputs_in("x/y/a.vert.spv"), "3:2");
  EXPECT_TRUE(contains(run(HONE_EXAMPLE, {"src/a.vert.spv", "src/a.frag.spv"}).out, "2 locations became 1"));
}

TEST_F(PipelineCommand, PacksAndReportsTheMoves) {
  const Exit exit = pipeline({"--pack-locations", "--interface-map", "map.json", "--stats", "-o", "out"});
  EXPECT_TRUE(contains(exit.err, "varyings: 2 to 1; components: 6 to 2; locations: 2 to 1\n"));
  EXPECT_EQ(outputs_in("out/a.vert.spv"), "0:2");
  EXPECT_TRUE(contains(read("map.json"), R"("vertex": {)"));
  EXPECT_TRUE(contains(read("map.json"), R"("to": {"name": "b", "location": 0, "component": 0})"));

  EXPECT_EQ(hone({"check", "src/a.vert.spv", "src/a.frag.spv", "out/a.frag.spv", "out/a.vert.spv"}).status, 0);
  EXPECT_EQ(hone({"check", "src/a.vert.spv", "src/a.frag.spv", "out/a.vert.spv", "src/a.frag.spv"}).status, 1);
  EXPECT_EQ(hone({"check", "src/a.vert.spv", "src/a.frag.spv", "out/a.vert.spv"}).status, 2);
}

TEST_F(PipelineCommand, WritesNothingAfterAnError) {
  write("other/A.vert.spv", input);
  write("broken.spv", input.substr(0, 64));
  const Strings before = list();
  EXPECT_TRUE(fails_with(pipeline({"other/A.vert.spv", "-o", "out"}),
                         "'src/a.vert.spv' and 'other/A.vert.spv' would share the output"));
  EXPECT_TRUE(fails_with(pipeline({"broken.spv", "-o", "out"}), "broken.spv: "));
  EXPECT_TRUE(fails_with(pipeline({"in.spv", "-o", "out"}), "there is more than one fragment stage"));
  EXPECT_TRUE(fails_with(pipeline({"-o", "out.spv"}), "out.spv: cannot make the folder"));
  EXPECT_TRUE(fails_with(pipeline({"-o", "-"}), "-o needs a folder"));
  EXPECT_TRUE(fails_with(pipeline({"--interface-map=src/a.vert.spv", "-o", "out"}), "--interface-map names"));
  EXPECT_TRUE(fails_with(pipeline({"--nonsense", "-o", "out"}), "unknown flag"));
  EXPECT_TRUE(fails_with(hone({"pipeline", "in.spv", "-o", "out"}), "give at least two stages"));
  EXPECT_EQ(list(), before);
}

TEST_F(PipelineCommand, HasHelp) { EXPECT_TRUE(hone({"pipeline", "--help"}).out.starts_with("Usage: hone pipeline")); }

}  // namespace
}  // namespace hone::testing
