// The part of writing a file that all systems share.
#pragma once

#include <cerrno>

#include "os/files.h"

namespace hone::os {

/// Hands all that `output` is to hold to `write_piece(bytes)`, in order. It can be called again after an error.
template <class WritePiece>
std::error_code write_pieces(const OutputFile& output, WritePiece write_piece) {
  if (output.start) {
    constexpr size_t piece_size = size_t{1} << 16;
    std::vector<std::byte> piece(piece_size);
    if (std::fseek(output.start, 0, SEEK_SET) != 0) return {errno, std::generic_category()};
    for (size_t count = piece_size; count == piece_size;) {
      count = std::fread(piece.data(), 1, piece_size, output.start);
      if (std::ferror(output.start) != 0) return std::make_error_code(std::errc::io_error);
      if (const std::error_code error = write_piece(std::span(piece).first(count))) return error;
    }
  }
  return write_piece(output.bytes);
}

}  // namespace hone::os
