#include "os/api_windows.h"

namespace hone::os {

std::wstring to_wide(std::string_view text) {
  // No character takes more units of UTF-16 than of UTF-8.
  const int size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  wide.resize(static_cast<size_t>(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

std::string to_utf8(std::wstring_view text) {
  constexpr int max_bytes_per_unit = 3;
  const int size = static_cast<int>(text.size());
  std::string narrow(text.size() * max_bytes_per_unit, '\0');
  narrow.resize(static_cast<size_t>(
      WideCharToMultiByte(CP_UTF8, 0, text.data(), size, narrow.data(), size * max_bytes_per_unit, nullptr, nullptr)));
  return narrow;
}

std::wstring native_path(const std::string& path) {
  const std::wstring given = to_wide(path);
  std::wstring full =
      string_from([&](wchar_t* buffer, DWORD size) { return GetFullPathNameW(given.c_str(), size, buffer, nullptr); });
  constexpr size_t room_for_a_draft = 32;  // whose name can be longer than its destination's
  const bool has_prefix = full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)");
  if (has_prefix || full.size() + room_for_a_draft < MAX_PATH) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

std::error_code last_error() {
  const std::error_code native(static_cast<int>(GetLastError()), std::system_category());
  const std::error_condition portable = native.default_error_condition();
  return portable.category() == std::generic_category() ? std::error_code(portable.value(), portable.category())
                                                        : native;
}

}  // namespace hone::os
