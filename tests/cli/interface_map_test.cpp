// The file of --interface-map, as a JSON parser sees it.
#include "api/shaders.h"
#include "cli/fixture.h"

namespace hone::testing {
namespace {

class InterfaceMap : public CommandLine {
 protected:
  InterfaceMap() { write("in.spv", to_bytes(shader_with_struct_of_samplers())); }

  /// Runs hone, and prints a line of `fields`, which are Python expressions, for each entry `e`.
  std::string entries(Strings flags, const std::string& fields) const {
    flags.insert(flags.end(), {"in.spv", "-o", "out.spv", "--interface-map", "map.json"});
    EXPECT_TRUE(succeeds_silently(hone(flags)));
    const Exit exit = run(HONE_PYTHON, {"-c",
                                        "import json\n"
                                        "file = json.load(open('map.json', encoding='utf-8'))\n"
                                        "assert file['version'] == 1\n"
                                        "for e in file['entries']: print(" +
                                            fields + ")"});
    return exit.out + exit.err;
  }
};

TEST_F(InterfaceMap, SaysWhereEachMemberOfAStructHasGone) {
  EXPECT_EQ(entries({"--lower-samplers"}, "e['conversion'], e['kind'], e['from'], e['path']"),
            "lower-samplers resource {'name': 'lights[].maps', 'set': 1, 'binding': 4} [None, 0, None]\n"
            "lower-samplers data {'name': 'lights[].gain', 'set': 1, 'binding': 4} [None, 1]\n");
  EXPECT_EQ(entries({"--lower-samplers"}, "e['to'], e['first'], e['count'], e['strides']"),
            "{'name': 'lights.maps', 'set': 1, 'binding': 4} 0 6 [3, 1]\n"
            "{'name': 'uniforms', 'set': 1, 'binding': 5} 0 8 [4]\n");
}

TEST_F(InterfaceMap, IsTheSameWithAnyOptimization) {
  EXPECT_EQ(entries({"--lower-samplers", "-O"}, "e"), entries({"--lower-samplers"}, "e"));
}

TEST_F(InterfaceMap, FollowsAVariableFromOneConversionToTheNext) {
  EXPECT_EQ(entries({"--lower-samplers", "--split-combined-image-sampler", "--switch-descriptorset=1:0"},
                    "e['kind'], *e['from'].values(), '->', *e['to'].values()"),
            "resource lights[].maps 1 4 -> lights.maps 1 4\n"
            "data lights[].gain 1 4 -> uniforms 1 5\n"
            "image lights.maps 1 4 -> lights.maps_image 1 4\n"
            "sampler lights.maps 1 4 -> lights.maps_sampler 1 4\n"
            "resource uniforms 1 5 -> uniforms 0 5\n"
            "resource lights.maps_image 1 4 -> lights.maps_image 0 4\n"
            "resource lights.maps_sampler 1 4 -> lights.maps_sampler 0 4\n");
}

TEST_F(InterfaceMap, NamesTheElementsThatHaveBindingsOfTheirOwn) {
  EXPECT_EQ(entries({"--descriptor-array-scalar-replacement", "--preserve-bindings"}, "e['path'], *e['to'].values()"),
            "[0] lights[0] 1 4\n[1] lights[1] 1 8\n");
}

TEST_F(InterfaceMap, KeepsANameTheTextThatItIs) {
  write("in.spv", to_bytes(shader_with_struct_of_samplers("\\\"}, \\\\ \n\t\xC3\xA9\xF0\x9F\x98\x80")));
  EXPECT_EQ(entries({"--lower-samplers"}, "ascii(e['to']['name'])"),
            "'\"}, \\\\ \\n\\t\\xe9\\U0001f600.maps'\n'uniforms'\n");
}

TEST_F(InterfaceMap, IsStillJsonIfANameIsNotUtf8) {
  write("in.spv", to_bytes(shader_with_struct_of_samplers("\xFF\xC3")));
  EXPECT_EQ(entries({"--lower-samplers"}, "e['to']['name'][2:]"), ".maps\niforms\n");
}

TEST_F(InterfaceMap, IsEmptyIfNothingMoves) { EXPECT_EQ(entries({"-O"}, "e"), ""); }

TEST_F(InterfaceMap, AnErrorTouchesNeitherFile) {
  write("map.json", old_output);
  EXPECT_TRUE(
      fails_with(hone({"--split-combined-image-sampler", "in.spv", "-o", "out.spv", "--interface-map=map.json"}),
                 "in.spv: cannot convert the variable 'lights'"));
  EXPECT_EQ(read("map.json"), old_output);
}

TEST(DescriptorFlags, RefuseMalformedValues) {
  for (const char* flag : {"--lower-samplers=bindless", "--lower-images=clamp,all",
                           "--convert-to-sampled-image=", "--convert-to-sampled-image=0:1 2",
                           "--switch-descriptorset=1", "--switch-descriptorset=1:x"}) {
    Options options;
    EXPECT_TRUE(add_flag(options, flag).has_value()) << flag;
  }
}

}  // namespace
}  // namespace hone::testing
