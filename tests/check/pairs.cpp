#include "check/pairs.h"

#include <spirv-tools/libspirv.hpp>
#include <stdexcept>

#include "cli/process.h"

namespace hone::check::testing {
namespace {

std::string one_side(std::string text, bool optimized) {
  for (size_t open = text.find("{{"); open != std::string::npos; open = text.find("{{")) {
    const size_t bar = text.find('|', open);
    const size_t close = text.find("}}", bar);
    const size_t first = optimized ? bar + 1 : open + 2;
    text.replace(open, close + 2 - open, text.substr(first, (optimized ? close : bar) - first));
  }
  return text;
}

class Tools : public spvtools::SpirvTools {
 public:
  explicit Tools(spv_target_env environment) : SpirvTools(environment) {
    SetMessageConsumer(
        [this](spv_message_level_t, const char*, const spv_position_t&, const char* text) { complaint_ = text; });
  }
  void require(bool success) const {
    if (!success) throw std::runtime_error("the test's module is invalid: " + complaint_);
  }

 private:
  std::string complaint_;
};

Pair library(const std::string& preamble, const std::string& type, const std::string& body,
             const std::string& annotations, const std::string& declarations) {
  const std::string t = "%" + type;
  return assembly("OpCapability Linkage\nOpCapability Int64\nOpCapability Float16\nOpCapability Float64\n" + preamble +
                  "\nOpDecorate %f LinkageAttributes \"f\" Export\n" + annotations + R"(
    %void = OpTypeVoid
    %bool = OpTypeBool
    %u32 = OpTypeInt 32 0
    %u64 = OpTypeInt 64 0
    %f16 = OpTypeFloat 16
    %f32 = OpTypeFloat 32
    %f64 = OpTypeFloat 64
    %true = OpConstantTrue %bool
    %u0 = OpConstant %u32 0
    %u1 = OpConstant %u32 1
    %u32_max = OpConstant %u32 0xFFFFFFFF
    %f0 = OpConstant %f32 0
    %f1 = OpConstant %f32 1
    %f3 = OpConstant %f32 3
    %signature = OpTypeFunction )" +
                  t + " " + t + " " + t + "\n" + declarations + "\n%f = OpFunction " + t +
                  " None %signature\n%a = OpFunctionParameter " + t + "\n%b = OpFunctionParameter " + t +
                  "\n%entry = OpLabel\n" + body + "\nOpReturnValue %r\nOpFunctionEnd\n");
}

::testing::AssertionResult has_verdict(const Pair& pair, Verdict verdict, const std::string& part) {
  const Report report = compare(pair.original, pair.optimized, pair.options);
  return ::testing::AssertionResult(report.verdict == verdict && report.message.find(part) != std::string::npos)
         << report.message;
}

}  // namespace

Binary compile_glsl(const std::string& stage, const std::string& source, const std::string& environment) {
  const hone::testing::Sandbox folder;
  folder.write("shader." + stage, "#version 460\n" + source);
  const hone::testing::Exit exit =
      folder.run(HONE_GLSLANG, {"--target-env", environment, "shader." + stage, "-o", "shader.spv"});
  if (exit.status != 0) throw std::runtime_error("the test's shader does not compile: " + exit.out + exit.err);
  return hone::testing::to_words(folder.read("shader.spv"));
}

Binary assemble(const std::string& text) {
  const Tools tools(SPV_ENV_UNIVERSAL_1_4);
  Binary binary;
  tools.require(tools.Assemble(text, &binary));
  tools.require(tools.Validate(binary));
  return binary;
}

Pair glsl(const std::string& stage, const std::string& source) {
  const std::string original = one_side(source, false);
  Pair pair{.original = compile_glsl(stage, original), .optimized = {}};
  pair.optimized = original == source ? pair.original : compile_glsl(stage, one_side(source, true));
  return pair;
}

Pair assembly(const std::string& text) { return {assemble(one_side(text, false)), assemble(one_side(text, true))}; }

Pair compute(const std::string& body, const std::string& declarations) {
  return glsl("comp", declarations + R"(
    layout(local_size_x = 4) in;
    layout(binding = 0) readonly buffer U { uint u[]; };
    layout(binding = 1) readonly buffer F { float f[]; };
    layout(binding = 2) buffer OutU { uint out_u[]; };
    layout(binding = 3) buffer OutF { float out_f[]; };
    void main() { uint i = gl_LocalInvocationIndex; )" +
                          body + " }");
}

Pair fragment(const std::string& body, const std::string& declarations) {
  return glsl("frag", declarations + R"(
    layout(location = 0) in vec2 uv;
    layout(binding = 0) uniform sampler2D image;
    layout(location = 0) out vec4 color;
    void main() { )" + body +
                          " }");
}

Pair shader_function(const std::string& type, const std::string& body, const std::string& annotations,
                     const std::string& declarations) {
  return library("OpCapability Shader\n%std = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450", type,
                 body, annotations, declarations);
}

Pair kernel_function(const std::string& type, const std::string& body, const std::string& annotations,
                     const std::string& declarations) {
  return library(
      "OpCapability Kernel\nOpCapability Addresses\n%std = OpExtInstImport \"OpenCL.std\"\n"
      "OpMemoryModel Physical64 OpenCL",
      type, body, annotations, declarations);
}

::testing::AssertionResult agree(const Pair& pair, const std::string& part) {
  return has_verdict(pair, Verdict::Same, part);
}
::testing::AssertionResult differ(const Pair& pair, const std::string& part) {
  return has_verdict(pair, Verdict::Differs, part);
}
::testing::AssertionResult have_no_verdict(const Pair& pair, const std::string& part) {
  return has_verdict(pair, Verdict::NoVerdict, part);
}

}  // namespace hone::check::testing
