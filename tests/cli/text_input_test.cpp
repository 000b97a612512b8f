// Modules and flags in the forms in which people have them.
#include <cstdio>

#include "cli/fixture.h"

namespace hone::testing {
namespace {

std::string with_line_ends(const std::string& text, const char* end) {
  std::string changed;
  for (const char c : text) c == '\n' ? changed += end : changed += c;
  return changed;
}

/// Each byte becomes one unit, which is right for ASCII and is what a shell does to a binary.
std::string in_utf16(const std::string& bytes, bool is_big_endian = false) {
  std::string wide = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : bytes) wide += is_big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

Strings as_editors_save(const std::string& text) {
  const std::string windows = with_line_ends(text, "\r\n");
  return {text,
          windows,
          with_line_ends(text, "\r"),
          with_line_ends(text, " \t\n\n"),
          "\xEF\xBB\xBF" + windows,
          in_utf16(windows),
          in_utf16(text, true)};
}

template <class Numbers>
std::string listed(const Numbers& numbers, const char* format) {
  std::string text;
  for (size_t count = 0; const unsigned number : numbers) {
    char digits[24];
    std::snprintf(digits, sizeof digits, format, number);
    text.append(digits).append(++count % 8 == 0 ? "\n" : "");
  }
  return text;
}

class TextInput : public CommandLine {
 protected:
  Exit copy_of(const std::string& contents, Strings flags = {}) const {
    write("text", contents);
    flags.insert(flags.end(), {"text", "-o", "-"});
    return hone(flags);
  }

  AssertionResult is_refused(const std::string& contents, const std::string& message) const {
    return fails_with(copy_of(contents), "text: " + message);
  }

  const samples::Binary words = to_words(input);
  const std::vector<uint8_t> bytes{input.begin(), input.end()};
  const std::string assembly = R"(OpCapability Shader
OpCapability Linkage ; a comment
OpMemoryModel Logical GLSL450
%70 = OpTypeFloat 32
%named = OpTypeVector %70 2
)";
};

TEST_F(TextInput, ListsOfNumbersGiveTheBinary) {
  const std::string hex_words = listed(words, "0x%08x,");
  for (const std::string& text : {
           "\t// 1116.6.0\n\t" + hex_words,
           "\t// 1116.6.0\n\t #pragma once\nconst uint32_t shader[] = {\n" + hex_words + "\n};\n",
           "{" + hex_words + "}",
           "namespace a {\n/* {0x07230203} */ const std::array<uint32_t, 9> b = {{" + listed(words, "0x%Xu, ") + "}};}",
           "const CODE: [u32; 9] = [" + listed(words, "%u, ") + "];",
           "unsigned char a[] = {\n" + listed(bytes, "0x%02x, ") + "};\nunsigned int a_len = 12;\n",
           listed(bytes, "%u,"),
           listed(bytes, "%02x "),
           listed(bytes, "%02X"),
           listed(words, "%08x "),
       }) {
    for (const std::string& saved : as_editors_save(text)) {
      const Exit exit = copy_of(saved);
      ASSERT_TRUE(exit.out == input) << exit.err << text.substr(0, 100);
    }
  }
}

TEST_F(TextInput, AMalformedListIsRefusedWithItsLine) {
  EXPECT_TRUE(is_refused("0x07230203,\n0x10000,\n0x1g", "line 3: expected a 32-bit number, not '0x1g'"));
  EXPECT_TRUE(is_refused("0x07230203, 0x100000000", "line 1: expected a 32-bit number"));
  EXPECT_TRUE(is_refused("0x07230203, 010", "line 1: expected a 32-bit number"));
  EXPECT_TRUE(is_refused("0x07230203, -1", "line 1: expected a 32-bit number, not '-'"));
  EXPECT_TRUE(is_refused("3, 2, 35, 7,\n256", "line 2: expected a byte, not '256'"));
  EXPECT_TRUE(is_refused("03 02 23 07 0", "line 1: expected pairs of hex digits"));
  EXPECT_TRUE(is_refused("03 02 23 07 00", "line 1: the list ends in the middle of a word"));
  EXPECT_TRUE(is_refused("{0x07230203,\n1", "line 2: the array has no closing '}'"));
  EXPECT_TRUE(is_refused("a = {0x07230203};\nb = {0x07230203};", "line 2: a second module starts here"));
}

TEST_F(TextInput, AssemblyKeepsItsNumericIds) {
  const std::string binary = copy_of(assembly).out;
  EXPECT_EQ(to_words(binary).at(3), 71U);
  for (const std::string& saved : as_editors_save("; by hand\n" + assembly)) EXPECT_EQ(copy_of(saved).out, binary);
}

TEST_F(TextInput, AssemblyHasTheVersionOfItsHeaderOrElseOfTheTarget) {
  const auto version = [&](const std::string& header, const Strings& flags) {
    return to_words(copy_of(header + assembly, flags).out).at(1);
  };
  EXPECT_EQ(version("; SPIR-V\n; Version: 1.2\n", {}), 0x10200U);
  EXPECT_EQ(version("; SPIR-V\r\n; Version: 1.0\r\n", {"--target-env=vulkan1.2"}), 0x10000U);
  EXPECT_EQ(version("", {"--target-env=vulkan1.1"}), 0x10300U);
  EXPECT_EQ(version("; Version: of my shader\n", {}), 0x10600U);
}

TEST_F(TextInput, AssemblyInUtf16KeepsEveryScript) {
  const std::string before = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450 %1 = OpString \"";
  const std::string wide = in_utf16(before) + std::string("\xE9\0\x49\x51\x3D\xD8\x00\xDE\"\0", 10);
  EXPECT_TRUE(contains(copy_of(wide).out, "é光😀"));
}

TEST_F(TextInput, AMistakeInAssemblyIsRefusedWithItsLine) {
  EXPECT_TRUE(is_refused(assembly + "OpNonsense\n", "line 6: "));
}

TEST_F(TextInput, AssemblyIsWrittenByItsSuffixAndReadBack) {
  ASSERT_TRUE(succeeds_silently(hone({"-O", "in.spv", "-o", "out.spvasm"})));
  EXPECT_TRUE(read("out.spvasm").starts_with("; SPIR-V\n; Version: 1.0\n"));
  EXPECT_EQ(hone({"--validate", "out.spvasm", "-o", "-"}).out.size(), optimized().size());
  write("in.h", listed(words, "0x%x,"));
  EXPECT_EQ(hone({"check", "in.h", "out.spvasm"}).status, 0);
}

TEST_F(TextInput, OnlyAssemblyNeedsTheValidatorModule) {
  copy(HONE_PROGRAM, "bin/hone");
  write("in.h", listed(words, "0x%x,"));
  write("in.spvasm", assembly);
  EXPECT_EQ(run("bin/hone", {"in.h", "-o", "-"}).out, input);
  EXPECT_TRUE(fails_with(run("bin/hone", {"in.spvasm", "-o", "out.spv"}), "in.spvasm: reading assembly needs the val"));
  EXPECT_TRUE(fails_with(run("bin/hone", {"in.spv", "-o", "a.spvasm"}), "a.spvasm: writing assembly needs the val"));
}

TEST_F(TextInput, OtherLanguagesAreNamed) {
  const std::pair<const char*, const char*> sources[] = {
      {"// a float4\n#version 450\nconst uint magic = 0x07230203;\n", "GLSL source"},
      {"void main() { gl_Position = vec4(0); }\n", "GLSL source"},
      {"[numthreads(8, 8, 1)]\nvoid main() {}\n", "HLSL or Slang source"},
      {"float4 main() : SV_Target { return 0; }\n", "HLSL or Slang source"},
      {"@fragment fn main() -> @location(0) vec4f { return vec4f(); }\n", "WGSL source"},
      {"#include <metal_stdlib>\nfragment float4 f() { return 0; }\n", "Metal source"},
      {"; shader hash: 0\ntarget triple = \"dxil-ms-dx\"\n", "DXIL"},
      {"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"},
  };
  for (const auto& [source, language] : sources) {
    EXPECT_TRUE(is_refused(source, std::string("this is ") + language));
    EXPECT_TRUE(is_refused(in_utf16(source), std::string("this is ") + language));
  }
  const std::string container = "DXBC" + std::string(28, '\0');
  EXPECT_TRUE(is_refused(container + "DXIL", "this is DXIL"));
  EXPECT_TRUE(is_refused(container + "SHEX", "this is DXBC"));
  EXPECT_TRUE(is_refused("MTLB", "this is a Metal library"));
}

TEST_F(TextInput, ABinaryThatAShellSavedAsTextIsNamed) {
  EXPECT_TRUE(is_refused(in_utf16(input), "this SPIR-V binary was saved as UTF-16"));
  EXPECT_TRUE(is_refused("\xEF\xBB\xBF" + input, "this SPIR-V binary was saved as UTF-16 or UTF-8"));
}

TEST_F(TextInput, PathsMayHoldSpacesAndAnyScript) {
  write("мои шейдеры/光 1.spv", input);
  write("мои шейдеры/é.flags", "-O -o 'мои шейдеры/😀 2.spv'");
  ASSERT_TRUE(
      succeeds_silently(hone({"-Oconfig=мои шейдеры/é.flags", "мои шейдеры/光 1.spv", "--interface-map=\xFF"})));
  EXPECT_EQ(read("мои шейдеры/😀 2.spv"), optimized());
}

class FlagFile : public CommandLine {
 protected:
  Exit with_flags(const std::string& contents, const std::string& output = "out.spv") const {
    write("flags", contents);
    return hone({"-Oconfig=flags", "in.spv", "-o", output, "--compact-ids"});
  }
};

TEST_F(FlagFile, IsReadHoweverItWasSaved) {
  const std::string text =
      "# it's a comment\n--ssa-rewrite\t--strip-debug  # --merge-blocks\n  # another\n"
      "--target-env\n\"vulkan1.1\" --scalar-replacement='0'";
  const std::string expected = optimized(
      {.preset = Preset::None, .transformations = {"ssa-rewrite", "strip-debug", "scalar-replacement", "compact-ids"}});
  for (const std::string& saved : as_editors_save(text)) EXPECT_TRUE(with_flags(saved, "-").out == expected) << saved;
}

TEST_F(FlagFile, MayBeEmpty) { EXPECT_TRUE(succeeds_silently(with_flags(""))); }

TEST_F(FlagFile, MistakesNameTheFileAndTheLine) {
  const std::pair<std::string, const char*> mistakes[] = {
      {"-O\r\n\r\n--merge-block\r\n", "line 3: unknown flag '--merge-block'; did you mean '--merge-blocks'?"},
      {"ccp", "line 1: unknown flag 'ccp'; did you mean '--ccp'?"},
      {"--max-id-bound 0x400000\n--target-env", "line 2: --target-env needs a value"},
      {"\n--target-env \"a\\b #c\"", "line 2: unknown target environment 'a\\b #c'"},
      {"-O 2:5", "line 1: '2:5' is no flag; a value with blanks needs quotes"},
      {"--ccp \"--ccp\n\"", "line 1: a quote is not closed"},
      {"-Oconfig=flags", "line 1: a flag file cannot name another"},
      {input, "not a text file of flags"},
  };
  for (const auto& [text, message] : mistakes)
    EXPECT_TRUE(fails_with(with_flags(text), std::string("flags: ") + message));
  EXPECT_TRUE(fails_with(hone({"-Oconfig=absent", "in.spv", "-o", "out.spv"}), "absent: cannot read"));
  EXPECT_TRUE(fails_with(hone({"-Oconfig", "flags", "in.spv", "-o", "out.spv"}), "-Oconfig needs a file"));
}

}  // namespace
}  // namespace hone::testing
