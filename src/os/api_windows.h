// Between hone's UTF-8 and error codes, and those of Windows.
#pragma once

#include <windows.h>

#include <string>
#include <string_view>
#include <system_error>

namespace hone::os {

std::wstring to_wide(std::string_view text);
std::string to_utf8(std::wstring_view text);

/// Absolute, and in the form that is not limited to 260 characters if it needs to be.
std::wstring native_path(const std::string& path);

/// In the portable category where it has an equivalent, so that messages read the same on every system.
std::error_code last_error();

/// The string that `fill(buffer, size)` writes, or none if that fails. It returns the length if that is below `size`.
template <class Fill>
std::wstring string_from(Fill fill) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(text.size() * 4)) {
    const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
    if (length < text.size()) return text.substr(0, length);
  }
}

}  // namespace hone::os
