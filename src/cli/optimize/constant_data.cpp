#include "cli/optimize/constant_data.h"

#include <utility>

#include "cli/common/json.h"

namespace hone::cli {
namespace {

constexpr unsigned format_version = 1;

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
