#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace hone {

/// The value of `text`, if all of it is one decimal or 0x number that fits.
inline std::optional<uint32_t> parse_number(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  const std::string_view digits = text.substr(is_hex ? 2 : 0);
  const char* const begin = digits.data();
  const char* const end = begin + digits.size();
  uint32_t number = 0;
  const auto [stop, error] = std::from_chars(begin, end, number, is_hex ? 16 : 10);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

}  // namespace hone
