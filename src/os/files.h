// Reading and writing whole files. Paths are UTF-8, and "-" stands for standard input or standard output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace hone::os {

/// As is usual on this system.
#if defined(_WIN32) || defined(__APPLE__)
inline constexpr bool names_ignore_case = true;
#else
inline constexpr bool names_ignore_case = false;
#endif

struct FileContents {
  std::vector<uint32_t> words;  // the last one is padded with zeros
  size_t bytes = 0;
};

/// Fails with `std::errc::file_too_large` as soon as it is clear that there are more than `max_bytes`.
[[nodiscard]] std::error_code read_file(const std::string& path, size_t max_bytes, FileContents& contents);

struct OutputFile {
  std::string path;
  std::span<const std::byte> bytes;
  std::FILE* start = nullptr;  // what comes before `bytes`, if that was too much to keep in memory
};

/// A regular file is replaced in one step and keeps its permissions: whatever happens to this process, it holds either
/// all of its old bytes or all of the new ones. Links are followed. Devices and pipes are written directly.
///
/// None is replaced until all are written. On an error, `failed` is the position of the file that caused it.
[[nodiscard]] std::error_code write_files(std::span<const OutputFile> files, size_t& failed);

/// For writing and reading back. It lies in the user's folder for such files, and vanishes when it is closed.
[[nodiscard]] std::error_code open_temporary_file(std::FILE*& file);

}  // namespace hone::os
