#include "api/shaders.h"
#include "cli/fixture.h"

namespace hone::testing {
namespace {

class ConstantData : public CommandLine {
 protected:
  ConstantData() {
    write("in.spv", to_bytes(shader_with_tables()));
    write("data.bin", old_output);
  }

  Exit move_tables(Strings flags) const {
    flags.insert(flags.end(), {"--large-constants=2:5", "in.spv"});
    return hone(flags);
  }

  const Result expected =
      Context().optimize(shader_with_tables(), {.preset = Preset::None, .constant_buffer = DescriptorSlot{2, 5}});
  const std::string bytes{expected.constant_data.begin(), expected.constant_data.end()};
};

TEST_F(ConstantData, IsTheLibrarysBytes) {
  ASSERT_TRUE(succeeds_silently(move_tables({"-o", "out.spv", "--constant-data", "data.bin"})));
  EXPECT_EQ(read("out.spv"), to_bytes(expected.words));
  EXPECT_EQ(read("data.bin"), bytes);
  EXPECT_EQ(move_tables({"-o", "out.spv", "--constant-data=-"}).out, bytes);
}

TEST_F(ConstantData, ComesWithItsLayoutAsJson) {
  ASSERT_TRUE(succeeds_silently(move_tables({"-o", "out.spv", "--constant-data", "data.json"})));
  const std::string start = R"({
  "version": 1,
  "set": 2,
  "binding": 5,
  "size": 112,
  "tables": [
    {"name": "weights", "offset": 0, "size": 12, "stride": 4},
    {"name": "li\u0022ghts", "offset": 16, "size": 96, "stride": 48}
  ],
  "data": ")";
  EXPECT_TRUE(contains(read("data.json"), start + "0000003f0000c03f00002040"));
  EXPECT_EQ(read("data.json").substr(start.size() + 2 * bytes.size()), "\"\n}\n");
}

TEST_F(ConstantData, IsEmptyWithoutTables) {
  write("in.spv", to_bytes(shader_with_float_sums()));
  ASSERT_TRUE(succeeds_silently(move_tables({"-o", "out.spv", "--constant-data", "data.bin"})));
  EXPECT_EQ(read("data.bin"), "");
}

TEST_F(ConstantData, IsMissedWithAWarning) {
  const Exit exit = move_tables({"-o", "out.spv"});
  EXPECT_EQ(exit.status, 0);
  EXPECT_TRUE(contains(exit.err, "warning: in.spv: the output needs a buffer of constants"));
}

TEST_F(ConstantData, IsWhatTheCheckBinds) {
  for (const uint32_t version : {0x10000U, 0x10300U}) {
    samples::Binary binary = shader_with_tables();
    binary[1] = version;
    write("in.spv", to_bytes(binary));
    EXPECT_TRUE(
        succeeds_silently(move_tables({"-O", "--check", "--validate", "-o", "out.spv", "--constant-data=data.bin"})));
    EXPECT_EQ(hone({"check", "in.spv", "out.spv"}).status, 1) << "other bytes must give another result";
  }
}

TEST_F(ConstantData, AFailureTouchesNeitherFile) {
  EXPECT_TRUE(fails_with(move_tables({"-o", "out.spv", "--constant-data=no/data.bin"}), "no/data.bin: cannot write"));
  EXPECT_TRUE(fails_with(move_tables({"-o", "no/out.spv", "--constant-data=data.bin"}), "no/out.spv: cannot write"));
  EXPECT_TRUE(fails_with(hone({"--large-constants=0:1", "in.spv", "-o", "out.spv", "--constant-data=data.bin"}),
                         "in.spv: set 0, binding 1 cannot hold the constants"));
  EXPECT_EQ(read("data.bin"), old_output);
  EXPECT_EQ(list(), (Strings{"data.bin", "in.spv", "out.spv"}));
}

TEST_F(ConstantData, MayNotReplaceTheModule) {
  EXPECT_TRUE(fails_with(move_tables({"-o", "out.spv", "--constant-data=./out.spv"}), "--constant-data and -o name"));
  EXPECT_TRUE(fails_with(move_tables({"-o", "-", "--constant-data=-"}), "--constant-data and -o name"));
  EXPECT_TRUE(fails_with(move_tables({"-o", "out.spv", "--constant-data=in.spv"}), "--constant-data names the input"));
}

}  // namespace
}  // namespace hone::testing
