#include "cli/common/json.h"

#include <array>

namespace hone::cli {
namespace {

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

}  // namespace

void append_hex(std::string& text, uint8_t byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  text.append({digits[byte >> 4], digits[byte & 15]});
}

std::string json_string(std::string_view bytes) {
  std::string text = "\"";
  while (!bytes.empty()) {
    const auto byte = static_cast<uint8_t>(bytes[0]);
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
    const size_t length = is_plain ? 1 : multibyte_length(bytes);
    if (length == 0) append_hex(text.append("\\u00"), byte);
    text += bytes.substr(0, length);
    bytes.remove_prefix(length == 0 ? 1 : length);
  }
  return text + '"';
}

JsonObject& JsonObject::add(std::string_view key, std::string_view json) {
  members_.append(members_.empty() ? "" : ", ").append(json_string(key)).append(": ").append(json);
  return *this;
}

std::string json_place(const InterfacePlace& place) {
  return JsonObject()
      .add_string("name", place.name)
      .add_number("set", place.set)
      .add_number("binding", place.binding)
      .add_number("location", place.location)
      .add_number("component", place.component)
      .add_number("built_in", place.built_in)
      .text();
}

}  // namespace hone::cli
