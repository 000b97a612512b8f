#include "cli/interface_map.h"

#include <array>
#include <utility>

namespace hone::cli {
namespace {

constexpr unsigned map_format_version = 1;

/// The length of the well-formed UTF-8 sequence of several bytes that `text` starts with, or zero.
size_t multibyte_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC0 || lead > 0xF7 || length > text.size()) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto byte = static_cast<uint8_t>(letter);
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3FU);
  }
  constexpr std::array<uint32_t, 3> smallest = {0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= smallest[length - 2] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

/// The application looks these names up, so text stays the text it is. A byte that is not UTF-8 is read as Latin-1.
std::string json_name(std::string_view name) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "\"";
  while (!name.empty()) {
    const auto byte = static_cast<uint8_t>(name[0]);
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    const size_t length = is_plain ? 1 : multibyte_length(name);
    if (length == 0) text.append("\\u00").append({digits[byte >> 4], digits[byte & 15]});
    text += name.substr(0, length);
    name.remove_prefix(length == 0 ? 1 : length);
  }
  return text + '"';
}

std::string json_place(const InterfacePlace& place) {
  std::string text = "{\"name\": " + json_name(place.name);
  const auto add = [&](std::string_view key, std::optional<uint32_t> number) {
    if (number) text.append(", \"").append(key).append("\": ").append(std::to_string(*number));
  };
  add("set", place.set);
  add("binding", place.binding);
  add("location", place.location);
  add("component", place.component);
  add("built_in", place.built_in);
  return text + '}';
}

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
  std::string text = "{\"conversion\": " + json_name(entry.conversion);
  text += ", \"kind\": " + json_name(kinds.at(static_cast<size_t>(entry.kind)));
  if (!entry.entry_point.empty()) text += ", \"entry_point\": " + json_name(entry.entry_point);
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
