// Text files as editors and shells save them.
#pragma once

#include <string>
#include <string_view>

#include "os/files.h"

namespace hone::cli {

/// A hundred times the largest real modules.
inline constexpr size_t max_input_mebibytes = 256;

/// What messages call the input at `path`.
std::string input_name(const std::string& path);

/// Throws a `Failure` that names the file.
os::FileContents read_input(const std::string& path);

std::string_view bytes_of(const os::FileContents& contents);

/// As UTF-8 without a byte-order mark, with LF between lines. A mark tells UTF-16, which Windows PowerShell writes.
std::string plain_text(std::string_view bytes);

/// Removes the first line from `text`, and returns it without its end.
std::string_view take_line(std::string_view& text);

std::string_view without_leading_blanks(std::string_view text);

std::string without_outer_blanks(std::string_view text);

/// Of ASCII's letters.
std::string lower_case(std::string_view text);

/// "line N: " and the cause.
std::string at_line(size_t line, std::string_view cause);

}  // namespace hone::cli
