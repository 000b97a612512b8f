// SPIR-V assembly, read and written by SPIRV-Tools. Whatever goes wrong throws a `Failure`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hone::cli {

/// Whether an instruction follows the opening comments.
bool looks_like_assembly(std::string_view text);

/// Keeps numeric ids. The version is that of a "; Version:" comment at the top, or else that of `target_env`.
std::vector<uint32_t> assemble(std::string_view text, const char* target_env);

std::string disassemble(std::span<const uint32_t> words);

}  // namespace hone::cli
