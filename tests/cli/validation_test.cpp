#include <unistd.h>

#include "cli/fixture.h"

namespace hone::testing {
namespace {

class Validation : public CommandLine {
 protected:
  Exit validate(const samples::Binary& binary, Strings flags = {}) const {
    write("in.spv", to_bytes(binary));
    flags.insert(flags.begin(), {"--validate", "in.spv", "-o", "out.spv"});
    return hone(flags);
  }

  /// Under Vulkan's rules, `binary` fails without `flag` and passes with it.
  void expect_excused_by(const std::string& flag, const samples::Binary& binary) const {
    write("out.spv", old_output);
    EXPECT_TRUE(fails_with(validate(binary, {"--target-env=vulkan1.0"}), "in.spv: ")) << flag;
    EXPECT_TRUE(succeeds_silently(validate(binary, {"--target-env=vulkan1.0", flag}))) << flag;
  }
};

/// Sound in structure, so that only the validator objects.
samples::Binary ill_typed_shader() {
  return samples::fragment_shader("", "%one = OpConstant %uint 1", "OpStore %out %one");
}

/// A uniform block of a float and, at `offset`, a %vec2 or an %array of floats that lie side by side.
samples::Binary shader_with_block(const std::string& member, const std::string& offset) {
  const std::string annotations = R"(
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    OpDecorate %array ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpMemberDecorate %block 1 Offset )";
  const std::string before_member = R"(
    %two = OpConstant %uint 2
    %vec2 = OpTypeVector %float 2
    %array = OpTypeArray %float %two
    %block = OpTypeStruct %float )";
  const std::string after_member = R"(
    %pointer = OpTypePointer Uniform %block
    %buffer = OpVariable %pointer Uniform)";
  return samples::fragment_shader(annotations + offset, before_member + member + after_member);
}

TEST_F(Validation, PassesTheExampleAndItsOptimizedForm) {
  EXPECT_TRUE(succeeds_silently(validate(samples::example_shader(), {"-O", "--target-env=vulkan1.0"})));
  EXPECT_EQ(read("out.spv"), optimized());
}

TEST_F(Validation, NamesTheFileThePlaceAndTheCause) {
  const Exit exit = validate(ill_typed_shader());
  EXPECT_TRUE(fails_with(exit, "in.spv: instruction 16: "));
  EXPECT_TRUE(contains(exit.err, "OpStore"));
}

TEST_F(Validation, IsOffUnlessAskedForLast) {
  EXPECT_TRUE(succeeds_silently(validate(ill_typed_shader(), {"--skip-validation"})));
  EXPECT_TRUE(succeeds_silently(hone({"in.spv", "-o", "out.spv"})));
  EXPECT_EQ(hone({"--skip-validation", "--validate", "in.spv", "-o", "out.spv"}).status, 1);
}

TEST_F(Validation, UsesTheTargetEnvironmentsRules) {
  EXPECT_TRUE(fails_with(validate(samples::fragment_shader(), {"--target-env=opencl1.2"}), "in.spv: instruction 1: "));
  EXPECT_TRUE(succeeds_silently(validate(samples::fragment_shader(), {"--target-env=opengl4.5"})));
}

TEST_F(Validation, KnowsTheNewestEnvironmentOrSaysThatItIsTooOld) {
  const Exit exit = validate(samples::fragment_shader(), {"--target-env=vulkan1.4"});
  EXPECT_TRUE((!HONE_CURRENT_TOOLS && contains(exit.err, "too old to know 'vulkan1.4'")) || exit.status == 0)
      << exit.err;
}

TEST_F(Validation, TakesTheOptionsForBlockLayout) {
  expect_excused_by("--relax-block-layout", shader_with_block("%vec2", "4"));
  expect_excused_by("--uniform-buffer-standard-layout", shader_with_block("%array", "4"));
  expect_excused_by("--scalar-block-layout", shader_with_block("%vec2", "12"));
  expect_excused_by("--skip-block-layout", shader_with_block("%vec2", "5"));
}

TEST_F(Validation, TakesTheOptionsForPointers) {
  const std::string types = "%inner = OpTypePointer Function %float %outer = OpTypePointer Function %inner";
  const samples::Binary binary = samples::fragment_shader("", types, "%local = OpVariable %outer Function");
  expect_excused_by("--relax-logical-pointer", binary);
  expect_excused_by("--before-hlsl-legalization", binary);
}

TEST_F(Validation, TakesTheOptionForStructStores) {
  const std::string types = R"(
    %first = OpTypeStruct %float
    %second = OpTypeStruct %float
    %pointer = OpTypePointer Function %first
    %value = OpConstantNull %second)";
  const std::string body = "%local = OpVariable %pointer Function OpStore %local %value";
  expect_excused_by("--relax-struct-store", samples::fragment_shader("", types, body));
}

TEST_F(Validation, TakesTheLimitOnIds) {
  samples::Binary binary = samples::fragment_shader();
  binary[3] = 0x400000;
  expect_excused_by("--max-id-bound=0x400000", binary);
}

TEST_F(Validation, CoversTheOutputToo) {
  copy(HONE_PROGRAM, "hone");
  copy(HONE_STRICT_VALIDATOR, "hone-validator.so");
  EXPECT_TRUE(fails_with(
      run("./hone", {"-O", "--validate", "in.spv", "-o", "out.spv"}),
      "in.spv: the optimized module is invalid, which is a bug in hone: instruction 7: first line second line\n"));
}

TEST_F(Validation, AfterAllCoversTheOutputEvenIfTheInputIsSkipped) {
  write("in.spv", to_bytes(ill_typed_shader()));
  EXPECT_TRUE(fails_with(hone({"--validate-after-all", "in.spv", "-o", "out.spv"}), "in.spv: instruction 16: "));
  EXPECT_TRUE(fails_with(hone({"--validate-after-all", "--skip-validation", "in.spv", "-o", "out.spv"}),
                         "in.spv: the optimized module is invalid, and so is the input: instruction 16: "));
}

TEST_F(Validation, IsRelaxedForTheInputOfLegalization) {
  const std::string types = "%inner = OpTypePointer Function %float %outer = OpTypePointer Function %inner";
  const samples::Binary binary = samples::fragment_shader("", types, "%local = OpVariable %outer Function");
  EXPECT_TRUE(fails_with(validate(binary, {"-O"}), "in.spv: instruction "));
  EXPECT_TRUE(succeeds_silently(validate(binary, {"-O", "--legalize-hlsl"})));
}

TEST_F(Validation, IsNotRelaxedForTheOutputOfLegalization) {
  copy(HONE_PROGRAM, "hone");
  copy(HONE_STRICT_VALIDATOR, "hone-validator.so");
  EXPECT_TRUE(fails_with(run("./hone", {"--legalize-hlsl", "--validate", "in.spv", "-o", "out.spv"}),
                         "in.spv: the optimized module is invalid"));
}

TEST_F(Validation, CoversTheInputByDefaultUnderTheNameSpirvOpt) {
  write("check", to_bytes(ill_typed_shader()));
  for (const std::string name : {"./spirv-opt", "./SPIRV-OPT.exe"}) {
    write("out.spv", old_output);
    ASSERT_EQ(symlink(HONE_PROGRAM, path(name).c_str()), 0);
    EXPECT_TRUE(fails_with(run(name, {"check", "-o", "out.spv"}), "check: instruction 16: "));
    EXPECT_TRUE(succeeds_silently(run(name, {"check", "--skip-validation", "-o", "out.spv"})));
  }
}

TEST_F(Validation, UnderTheNameSpirvOptSparesTheOutputAndOnlyWarnsWithoutItsModule) {
  copy(HONE_PROGRAM, "bin/spirv-opt");
  const Exit exit = run("bin/spirv-opt", {"-O", "in.spv", "-o", "-"});
  EXPECT_EQ(exit.out, optimized());
  EXPECT_TRUE(exit.err.starts_with("warning: in.spv: not validated: validation needs the validator")) << exit.err;
  EXPECT_TRUE(fails_with(run("bin/spirv-opt", {"--validate", "in.spv", "-o", "out.spv"}), "--validate needs the"));

  copy(HONE_STRICT_VALIDATOR, "bin/hone-validator.so");
  EXPECT_TRUE(succeeds_silently(run("bin/spirv-opt", {"-O", "in.spv", "-o", "out.spv"})));
}

TEST_F(Validation, NeedsItsModuleWhichNothingElseDoes) {
  copy(HONE_PROGRAM, "bin/hone");
  copy(HONE_VALIDATOR, "hone-validator.so");  // in the working folder, which must not count
  const Strings arguments = {"--validate", "in.spv", "-o", "out.spv"};
  EXPECT_TRUE(fails_with(run("bin/hone", arguments), "--validate needs the validator module"));
  EXPECT_TRUE(succeeds_silently(run("bin/hone", {"-O", "--scalar-block-layout", "in.spv", "-o", "out.spv"})));

  copy(HONE_VALIDATOR, "lib/hone/hone-validator.so");
  EXPECT_TRUE(succeeds_silently(run("bin/hone", arguments)));
}

}  // namespace
}  // namespace hone::testing
