#include "generator/tool_support.h"

#include <charconv>
#include <fstream>
#include <stdexcept>
#include <string>

namespace hone::generator {

uint64_t parse_number(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) {
    throw std::invalid_argument("not a number or an option: " + std::string(text));
  }
  return number;
}

std::vector<uint32_t> read_module(const std::filesystem::path& path) {
  std::vector<uint32_t> words(std::filesystem::file_size(path) / sizeof(uint32_t));
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(std::span(words).size_bytes()));
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return words;
}

void write_module(const std::filesystem::path& path, std::span<const uint32_t> words) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(words.data()), static_cast<std::streamsize>(words.size_bytes()));
  if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
}

}  // namespace hone::generator
