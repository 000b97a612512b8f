#include "cli/constant_data.h"

#include <utility>

namespace hone::cli {
namespace {

constexpr unsigned format_version = 1;

void append_hex(std::string& text, uint8_t byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  text.append({digits[byte >> 4], digits[byte & 15]});
}

/// A name comes from the module and may hold any bytes, so each one outside printable ASCII is escaped on its own.
std::string json_string(std::string_view name) {
  std::string text = "\"";
  for (const char letter : name) {
    if (letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\') {
      text += letter;
    } else {
      append_hex(text.append("\\u00"), static_cast<uint8_t>(letter));
    }
  }
  return text + '"';
}

}  // namespace

std::string constant_data_file(std::string_view path, DescriptorSlot place, const Result& result) {
  if (!path.ends_with(".json")) return {result.constant_data.begin(), result.constant_data.end()};
  using std::to_string;
  std::string text = "{\n  \"version\": " + to_string(format_version) + ",\n  \"set\": " + to_string(place.set) +
                     ",\n  \"binding\": " + to_string(place.binding) +
                     ",\n  \"size\": " + to_string(result.constant_data.size()) + ",\n  \"tables\": [";
  for (const char* separator = ""; const ConstantTable& table : result.constant_tables) {
    text += std::exchange(separator, ",");
    text += "\n    {\"name\": " + json_string(table.name) + ", \"offset\": " + to_string(table.offset) +
            ", \"size\": " + to_string(table.size) + ", \"stride\": " + to_string(table.stride) + "}";
  }
  text += "\n  ],\n  \"data\": \"";
  for (const uint8_t byte : result.constant_data) append_hex(text, byte);
  return text + "\"\n}\n";
}

}  // namespace hone::cli
