// The part of reading a file that all systems share.
#pragma once

#include <algorithm>

#include "os/files.h"

namespace hone::os {

/// `read_some(room, count)` fills the start of `room`, and sets `count` to zero at the end of the file.
/// `known_size` is zero if the size is not known.
template <class ReadSome>
std::error_code read_all(size_t known_size, size_t max_bytes, FileContents& contents, ReadSome read_some) {
  constexpr size_t first_guess = 4096;
  contents = {};
  while (std::max(contents.bytes, known_size) <= max_bytes) {
    if (contents.bytes == std::span(contents.words).size_bytes()) {
      // One word more than is expected leaves room for the read that finds the end.
      const size_t expected = std::min(std::max({known_size, contents.bytes * 4, first_guess}), max_bytes);
      contents.words.reserve(expected / sizeof(uint32_t) + 1);
      contents.words.resize(expected / sizeof(uint32_t) + 1);
    }
    const std::span<std::byte> room = std::as_writable_bytes(std::span(contents.words)).subspan(contents.bytes);
    size_t count = 0;
    if (const std::error_code error = read_some(room, count)) return error;
    contents.bytes += count;
    if (count == 0) {
      contents.words.resize((contents.bytes + sizeof(uint32_t) - 1) / sizeof(uint32_t));
      return {};
    }
  }
  return std::make_error_code(std::errc::file_too_large);
}

}  // namespace hone::os
