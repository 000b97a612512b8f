// Writing JSON. Each function gives the text of one value, on one line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hone/hone.h"

namespace hone::cli {

/// Two digits.
void append_hex(std::string& text, uint8_t byte);

/// Takes any bytes. Applications look names up, so UTF-8 stays the text that it is; any other byte is read as Latin-1.
/// Each `<` is escaped, so that the result can stand in a page's script element.
std::string json_string(std::string_view bytes);

template <class Range, class ToJson>
std::string json_array(const Range& elements, ToJson to_json) {
  std::string text = "[";
  for (const auto& element : elements) text.append(text.size() == 1 ? "" : ", ").append(to_json(element));
  return text + ']';
}

class JsonObject {
 public:
  JsonObject& add(std::string_view key, std::string_view json);
  JsonObject& add_string(std::string_view key, std::string_view bytes) { return add(key, json_string(bytes)); }
  /// Leaves an absent one out.
  JsonObject& add_number(std::string_view key, std::optional<uint64_t> number) {
    return number ? add(key, std::to_string(*number)) : *this;
  }

  std::string text() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

std::string json_place(const InterfacePlace& place);

}  // namespace hone::cli
