// What the two command-line tools share. Each function throws an exception whose text is for the user.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace hone::generator {

uint64_t parse_number(std::string_view text);
std::vector<uint32_t> read_module(const std::filesystem::path& path);
void write_module(const std::filesystem::path& path, std::span<const uint32_t> words);

}  // namespace hone::generator
