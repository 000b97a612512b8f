#include "cli/files/mistaken_input.h"

#include <algorithm>
#include <array>

namespace hone::cli {
namespace {

constexpr std::string_view wrong_magic = "byte 0: not a SPIR-V binary: wrong magic number";
constexpr std::string_view dxil = "this is DXIL for Direct3D, not SPIR-V; compile the HLSL with dxc -spirv";
constexpr std::string_view glsl = "this is GLSL source, not SPIR-V; compile it first, with glslang -V or glslc";

struct Language {
  std::array<std::string_view, 6> signs;
  std::string_view explanation;
};

// The surest signs come first, since the languages share many words.
constexpr Language languages[] = {
    {{"git-lfs.github.com/spec"}, "this is a Git LFS pointer, not the file that it stands for; run git lfs pull"},
    {{"target triple = \"dxil"}, dxil},
    {{"// Module Version "}, "this is the listing of glslang -H, which no assembler reads; pass the binary"},
    {{"#version "}, glsl},
    {{"<metal_stdlib>", "using namespace metal"}, "this is Metal source, not SPIR-V"},
    {{"@vertex", "@fragment", "@compute", "@group(", "@location("},
     "this is WGSL source, not SPIR-V; compile it first, with naga or tint"},
    {{": SV_", "cbuffer ", "register(", "[numthreads", "float4", "Texture2D"},
     "this is HLSL or Slang source, not SPIR-V; compile it first, with dxc -spirv or slangc -target spirv"},
    {{"gl_", "layout(", "layout (", "vec4", "void main"}, glsl},
};

bool has_part(std::string_view text, std::string_view part) {
  return !part.empty() && text.find(part) != std::string_view::npos;
}

}  // namespace

std::optional<std::string_view> explain_other_binary(std::string_view bytes) {
  if (bytes.starts_with("DXBC")) {
    // Both come in this container.
    return has_part(bytes, "DXIL") ? dxil : "this is DXBC for Direct3D, not SPIR-V; compile the HLSL with dxc -spirv";
  }
  if (bytes.starts_with("BC\xC0\xDE")) return "this is LLVM bitcode, not SPIR-V";
  if (bytes.starts_with("MTLB")) return "this is a Metal library, not SPIR-V";
  const bool is_marked = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (is_marked || bytes.starts_with("\xEF\xBB\xBF") || bytes.find('\0') == std::string_view::npos) return std::nullopt;
  return wrong_magic;
}

std::string_view explain_other_text(std::string_view text) {
  if (text.starts_with("\x03\x02\x23\x07")) {
    return "this SPIR-V binary was saved as UTF-16 or UTF-8 text, which damaged it; PowerShell's > does that, so have "
           "the compiler write the file with -o";
  }
  if (text.find('\0') != std::string_view::npos) return wrong_magic;
  for (const Language& language : languages) {
    const auto is_there = [&](std::string_view sign) { return has_part(text, sign); };
    if (std::ranges::any_of(language.signs, is_there)) return language.explanation;
  }
  return "byte 0: not a SPIR-V binary, nor SPIR-V as assembly or hex text";
}

}  // namespace hone::cli
