#include "cli/optimize/interface_map.h"

#include <array>
#include <utility>

#include "cli/common/json.h"

namespace hone::cli {
namespace {

constexpr unsigned map_format_version = 1;

std::string json_indices(std::span<const uint32_t> indices) {
  std::string text = "[";
  for (const char* separator = ""; const uint32_t index : indices) {
    text += std::exchange(separator, ", ");
    text += index == InterfaceEntry::every_element ? "null" : std::to_string(index);
  }
  return text + ']';
}

std::string json_entry(const InterfaceEntry& entry) {
  constexpr std::array<std::string_view, 6> kinds = {"resource", "image", "sampler", "input", "output", "data"};
  std::string text = "{\"conversion\": " + json_string(entry.conversion);
  text += ", \"kind\": " + json_string(kinds.at(static_cast<size_t>(entry.kind)));
  if (!entry.entry_point.empty()) text += ", \"entry_point\": " + json_string(entry.entry_point);
  text += ",\n     \"from\": " + json_place(entry.from) + ", \"path\": " + json_indices(entry.path);
  text += ",\n     \"to\": " + json_place(entry.to) + ", \"first\": " + std::to_string(entry.first);
  return text + ", \"count\": " + std::to_string(entry.count) + ", \"strides\": " + json_indices(entry.strides) + '}';
}

}  // namespace

std::string interface_map_file(std::span<const InterfaceEntry> map) {
  std::string text = "{\n  \"version\": " + std::to_string(map_format_version) + ",\n  \"entries\": [";
  for (const char* separator = ""; const InterfaceEntry& entry : map) {
    text.append(std::exchange(separator, ",")).append("\n    ").append(json_entry(entry));
  }
  return text + "\n  ]\n}\n";
}

}  // namespace hone::cli
