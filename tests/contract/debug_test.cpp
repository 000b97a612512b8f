// What a debugger finds after -O and after --strip-debug. The line numbers are those of shaders/calls.frag.
#include <gmock/gmock.h>

#include "contract/spirv.h"

namespace hone::contract {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

/// For each instruction with `opcode`, the last marker before it in its block. One that is lacking has no operands.
std::vector<Instruction> in_effect_at(const Spirv& module, const std::string& opcode, const std::string& marker,
                                      const std::string& end_marker) {
  std::vector<Instruction> found;
  Instruction current;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.opcode == marker) current = instruction;
    if (instruction.opcode == end_marker || instruction.opcode == "OpLabel") current = {};
    if (instruction.opcode == opcode) found.push_back(current);
  }
  return found;
}

/// The number or string that an operand of a debug instruction gives, directly or through a constant.
std::string literal(const Spirv& module, const std::string& operand) {
  return operand.starts_with('%') ? module.definition(operand).operands.back() : operand;
}

std::vector<std::string> lines_of(const Spirv& module, const std::string& opcode, const std::string& prefix) {
  std::vector<std::string> lines;
  for (const Instruction& line : in_effect_at(module, opcode, prefix + "Line", prefix + "NoLine")) {
    lines.push_back(line.operands.empty() ? "none" : literal(module, line.operands[1]));
  }
  return lines;
}

std::string function_around(const Spirv& module, std::string scope) {
  while (module.definition(scope).opcode == "DebugLexicalBlock") scope = module.definition(scope).operands[3];
  return literal(module, module.definition(scope).operands[0]);
}

/// The call stack that a debugger shows at each instruction with `opcode`, such as "inner, main:19".
std::vector<std::string> stacks_of(const Spirv& module, const std::string& opcode) {
  std::vector<std::string> stacks;
  for (const Instruction& scope : in_effect_at(module, opcode, "DebugScope", "DebugNoScope")) {
    std::string& stack =
        stacks.emplace_back(scope.operands.empty() ? "none" : function_around(module, scope.operands[0]));
    for (std::string next = scope.operands.size() > 1 ? scope.operands[1] : ""; !next.empty();) {
      const std::vector<std::string>& call = module.definition(next).operands;
      stack += ", " + function_around(module, call[1]) + ':' + literal(module, call[0]);
      next = call.size() > 2 ? call[2] : "";
    }
  }
  return stacks;
}

std::vector<std::string> opcodes(const Spirv& module) {
  std::vector<std::string> all;
  for (const Instruction& instruction : module.instructions()) all.push_back(instruction.opcode);
  return all;
}

/// The opcodes inside functions, other than those of debug information.
std::vector<std::string> code(const Spirv& module) {
  std::vector<std::string> found;
  for (const std::string& opcode : opcodes(module)) {
    const bool is_debug = opcode.starts_with("Debug") || opcode == "OpLine" || opcode == "OpNoLine";
    if (opcode == "OpFunction" || (!found.empty() && !is_debug)) found.push_back(opcode);
  }
  return found;
}

void expect_stripped(const Spirv& module) {
  for (const char* opcode : {"OpName", "OpMemberName", "OpSource", "OpString", "OpLine", "OpModuleProcessed"}) {
    EXPECT_EQ(module.count(opcode), 0) << opcode;
  }
  EXPECT_THAT(opcodes(module), Not(Contains(testing::StartsWith("Debug"))));
}

TEST(Lines, SourceTextAndProcessesStayAndNoneIsAdded) {
  const Spirv input = Spirv::compiled("calls_with_lines");
  const Spirv output = input.optimized();
  EXPECT_EQ(output.only("OpSource").operands, input.only("OpSource").operands);
  EXPECT_EQ(output.only("OpString").operands, input.only("OpString").operands);
  ASSERT_GT(input.count("OpModuleProcessed"), 0);
  EXPECT_EQ(output.count("OpModuleProcessed"), input.count("OpModuleProcessed"));
}

TEST(Lines, InlinedCodeKeepsItsOwn) {
  const Spirv output = Spirv::compiled("calls_with_lines").optimized();
  EXPECT_THAT(lines_of(output, "OpFMul", "Op"), ElementsAre("9", "9"));
  EXPECT_THAT(lines_of(output, "OpFDiv", "Op"), ElementsAre("14"));
  EXPECT_THAT(lines_of(output, "OpFSub", "Op"), ElementsAre("20"));
}

TEST(Lines, DoNotChangeTheCode) {
  EXPECT_EQ(code(Spirv::compiled("calls_with_lines").optimized()), code(Spirv::compiled("calls").optimized()));
}

TEST(StripDebug, RemovesNamesAndLinesAndLeavesTheCode) {
  const Spirv input = Spirv::compiled("calls_with_lines");
  const Spirv output = input.optimized(just("strip-debug"));
  expect_stripped(output);
  EXPECT_EQ(code(output), code(input));
  EXPECT_EQ(output.count("OpDecorate"), input.count("OpDecorate"));
}

TEST(StripDebug, RemovesMemberNames) { expect_stripped(Spirv::compiled("resources").optimized(just("strip-debug"))); }

class ShaderDebugInfo : public testing::Test {
 protected:
  void SetUp() override {
    if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "This needs the debug information of glslang 16.6.";
  }

  static Spirv input() { return Spirv::compiled("calls_with_debug_info"); }
};

TEST_F(ShaderDebugInfo, InlinedCodeKeepsItsLines) {
  const Spirv output = input().optimized();
  EXPECT_THAT(lines_of(output, "OpFMul", "Debug"), ElementsAre("9", "9"));
  EXPECT_THAT(lines_of(output, "OpFDiv", "Debug"), ElementsAre("14"));
  EXPECT_THAT(lines_of(output, "OpFSub", "Debug"), ElementsAre("20"));
}

TEST_F(ShaderDebugInfo, InlinedCodeKnowsItsCallers) {
  const Spirv output = input().optimized();
  EXPECT_THAT(stacks_of(output, "OpFMul"), ElementsAre("inner, outer:13, main:18", "inner, main:19"));
  EXPECT_THAT(stacks_of(output, "OpFDiv"), ElementsAre("outer, main:18"));
  EXPECT_THAT(stacks_of(output, "OpFSub"), ElementsAre("main"));
}

TEST_F(ShaderDebugInfo, OnlyFunctionsThatSurviveHaveADefinition) {
  const Spirv output = input().optimized();
  EXPECT_EQ(output.only("DebugFunctionDefinition").operands[1], output.only("OpFunction").result);
}

TEST_F(ShaderDebugInfo, TheDefinitionStaysInTheFirstBlockWhenACallBeforeItIsInlined) {
  const Spirv output = Spirv::compiled("initializer_with_debug_info").optimized();
  EXPECT_EQ(output.count("OpFunctionCall"), 0);
  EXPECT_EQ(output.count("DebugFunctionDefinition"), 1);
}

TEST_F(ShaderDebugInfo, DoesNotChangeTheCode) {
  EXPECT_EQ(code(input().optimized()), code(Spirv::compiled("calls").optimized()));
}

TEST_F(ShaderDebugInfo, DoesNotKeepAnUnusedDescriptor) {
  const Spirv output = input().optimized();
  EXPECT_THAT(output.names(), Not(Contains("unused_texture")));
  EXPECT_EQ(output.count("DebugCompilationUnit"), 1);
}

TEST_F(ShaderDebugInfo, IsStrippedWithItsImport) {
  const Spirv output = input().optimized(just("strip-debug"));
  expect_stripped(output);
  EXPECT_THAT(output.only("OpExtInstImport").operands, ElementsAre("GLSL.std.450"));
  EXPECT_EQ(code(output), code(input()));
}

/// As in SPIR-V from clang: scopes come from OpenCL.DebugInfo.100, and lines from OpLine.
const char* const kernel_with_debug_info = R"(
  OpCapability Addresses
  OpCapability Kernel
  %debug = OpExtInstImport "OpenCL.DebugInfo.100"
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %main "main"
  %file = OpString "kernel.cl"
  %main_name = OpString "main"
  %flip_name = OpString "flip"
  %void = OpTypeVoid
  %uint = OpTypeInt 32 0
  %pointer = OpTypePointer CrossWorkgroup %uint
  %main_type = OpTypeFunction %void %pointer
  %flip_type = OpTypeFunction %uint %uint
  %source = OpExtInst %void %debug DebugSource %file
  %unit = OpExtInst %void %debug DebugCompilationUnit 1 4 %source OpenCL_C
  %type = OpExtInst %void %debug DebugTypeFunction None %void
  %in_flip = OpExtInst %void %debug DebugFunction %flip_name %type %source 1 1 %unit %flip_name None 1 %flip
  %in_main = OpExtInst %void %debug DebugFunction %main_name %type %source 5 1 %unit %main_name None 5 %main

  %flip = OpFunction %uint None %flip_type
  %x = OpFunctionParameter %uint
  %f0 = OpLabel
  %f1 = OpExtInst %void %debug DebugScope %in_flip
  OpLine %file 2 3
  %f2 = OpNot %uint %x
  OpReturnValue %f2
  OpFunctionEnd

  %main = OpFunction %void None %main_type
  %data = OpFunctionParameter %pointer
  %m0 = OpLabel
  %m1 = OpExtInst %void %debug DebugScope %in_main
  OpLine %file 6 3
  %m2 = OpLoad %uint %data
  OpLine %file 7 3
  %m3 = OpFunctionCall %uint %flip %m2
  OpStore %data %m3
  OpReturn
  OpFunctionEnd
)";

TEST(OpenClDebugInfo, InlinedCodeKnowsTheLineOfItsCall) {
  const Spirv output = Spirv::assembled(kernel_with_debug_info).optimized();
  EXPECT_THAT(stacks_of(output, "OpNot"), ElementsAre("flip, main:7"));
  EXPECT_THAT(lines_of(output, "OpNot", "Op"), ElementsAre("2"));
}

TEST(OpenClDebugInfo, TheCallersLineAndScopeResumeAfterInlinedCode) {
  const Spirv output = Spirv::assembled(kernel_with_debug_info).optimized();
  EXPECT_THAT(stacks_of(output, "OpStore"), ElementsAre("main"));
  EXPECT_THAT(lines_of(output, "OpStore", "Op"), ElementsAre("7"));
}

TEST(OpenClDebugInfo, ARemovedFunctionIsMarkedAsLost) {
  const Spirv output = Spirv::assembled(kernel_with_debug_info).optimized();
  const std::vector<Instruction> functions = output.all("DebugFunction");
  ASSERT_EQ(functions.size(), 2);
  EXPECT_EQ(functions[0].operands.back(), output.only("DebugInfoNone").result);
  EXPECT_EQ(functions[1].operands.back(), output.only("OpFunction").result);
}

TEST(OpenClDebugInfo, IsStrippedWithItsImport) {
  const Spirv output = Spirv::assembled(kernel_with_debug_info).optimized(just("strip-debug"));
  expect_stripped(output);
  EXPECT_THAT(output.all("OpExtInstImport"), IsEmpty());
}

}  // namespace
}  // namespace hone::contract
