#include <algorithm>
#include <array>
#include <utility>

#include "os/api_windows.h"
#include "os/files.h"
#include "os/read_all.h"
#include "os/write_pieces.h"

namespace hone::os {
namespace {

using Bytes = std::span<const std::byte>;

/// One call moves no more than this, which also fits its 32-bit count.
constexpr size_t max_transfer = size_t{1} << 24;

class File {
 public:
  File() = default;
  ~File() { close(); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  std::error_code open(const std::wstring& path, DWORD access, DWORD disposition) {
    close();
    handle_ = CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                          disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (is_open()) return {};
    const std::error_code error = last_error();
    // Windows calls this a lack of permission.
    const DWORD attributes = GetFileAttributesW(path.c_str());
    const bool is_folder = attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    return is_folder ? std::make_error_code(std::errc::is_a_directory) : error;
  }

  std::error_code close() {
    return !is_open() || CloseHandle(std::exchange(handle_, INVALID_HANDLE_VALUE)) ? std::error_code{} : last_error();
  }

  bool is_open() const { return handle_ != INVALID_HANDLE_VALUE; }
  HANDLE handle() const { return handle_; }

 private:
  HANDLE handle_ = INVALID_HANDLE_VALUE;
};

std::error_code read_from(HANDLE handle, size_t max_bytes, FileContents& contents) {
  LARGE_INTEGER size{};
  const bool has_size = GetFileType(handle) == FILE_TYPE_DISK && GetFileSizeEx(handle, &size);
  const auto known_size = has_size ? std::min<uint64_t>(static_cast<uint64_t>(size.QuadPart), SIZE_MAX) : 0;
  return read_all(static_cast<size_t>(known_size), max_bytes, contents, [&](std::span<std::byte> room, size_t& count) {
    DWORD got = 0;
    const bool ok =
        ReadFile(handle, room.data(), static_cast<DWORD>(std::min(room.size(), max_transfer)), &got, nullptr);
    count = got;
    // That is how a pipe ends.
    return ok || GetLastError() == ERROR_BROKEN_PIPE ? std::error_code{} : last_error();
  });
}

std::error_code write_all(HANDLE handle, Bytes bytes) {
  while (!bytes.empty()) {
    DWORD count = 0;
    if (!WriteFile(handle, bytes.data(), static_cast<DWORD>(std::min(bytes.size(), max_transfer)), &count, nullptr)) {
      return last_error();
    }
    bytes = bytes.subspan(count);
  }
  return {};
}

std::error_code write_all(HANDLE handle, const OutputFile& output) {
  return write_pieces(output, [&](Bytes piece) { return write_all(handle, piece); });
}

/// Where some bytes are to go. For a regular file they go to a draft beside it, which vanishes unless it takes its
/// place.
class Destination {
 public:
  Destination() = default;
  ~Destination() {
    file_.close();
    if (!draft_.empty()) DeleteFileW(draft_.c_str());
  }
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  std::error_code find(const std::string& path) {
    if (path == "-") return {};
    if (path.empty()) return std::make_error_code(std::errc::no_such_file_or_directory);
    path_ = native_path(path);
    // Renaming alone would defeat the file's own protection.
    const std::error_code error = file_.open(path_, GENERIC_WRITE, OPEN_EXISTING);
    if (error) return error == std::errc::no_such_file_or_directory ? std::error_code{} : error;
    if (GetFileType(file_.handle()) == FILE_TYPE_DISK) {
      follow_links();
      return file_.close();
    }
    path_.clear();
    return {};
  }

  std::error_code write(const OutputFile& output) {
    if (path_.empty()) return write_all(file_.is_open() ? file_.handle() : GetStdHandle(STD_OUTPUT_HANDLE), output);
    if (const std::error_code error = open_draft()) return error;
    if (const std::error_code error = write_all(file_.handle(), output)) return error;
    inherit_access();
    return file_.close();
  }

  std::error_code replace_by_draft() {
    // A virus scanner or an indexer may hold either file for a moment.
    constexpr DWORD longest_wait_ms = 512;
    for (DWORD wait_ms = 1; !draft_.empty(); wait_ms *= 2) {
      if (MoveFileExW(draft_.c_str(), path_.c_str(), MOVEFILE_REPLACE_EXISTING)) break;
      const bool may_be_held = GetLastError() == ERROR_ACCESS_DENIED || GetLastError() == ERROR_SHARING_VIOLATION;
      if (!may_be_held || wait_ms > longest_wait_ms) return last_error();
      Sleep(wait_ms);
    }
    draft_.clear();
    return {};
  }

 private:
  void follow_links() {
    std::wstring target = string_from(
        [&](wchar_t* buffer, DWORD size) { return GetFinalPathNameByHandleW(file_.handle(), buffer, size, 0); });
    // Some RAM disks cannot tell.
    if (!target.empty()) path_ = std::move(target);
  }

  std::error_code open_draft() {
    const std::wstring stem =
        path_.substr(0, path_.rfind(L'\\') + 1) + L".hone-" + std::to_wstring(GetCurrentProcessId()) + L"-";
    for (unsigned attempt = 0;; ++attempt) {
      std::wstring name = stem + std::to_wstring(attempt);
      const std::error_code error = file_.open(name, GENERIC_WRITE, CREATE_NEW);
      if (!error) draft_ = std::move(name);
      if (error != std::errc::file_exists) return error;
    }
  }

  /// As far as possible: the file may be new, and some file systems have no access lists.
  void inherit_access() const {
    DWORD size = 0;
    GetFileSecurityW(path_.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
    std::vector<std::byte> access(size);
    if (size != 0 && GetFileSecurityW(path_.c_str(), DACL_SECURITY_INFORMATION, access.data(), size, &size)) {
      SetFileSecurityW(draft_.c_str(), DACL_SECURITY_INFORMATION, access.data());
    }
  }

  std::wstring path_;  // empty for standard output, a device or a pipe
  std::wstring draft_;
  File file_;
};

}  // namespace

std::error_code read_file(const std::string& path, size_t max_bytes, FileContents& contents) {
  if (path == "-") return read_from(GetStdHandle(STD_INPUT_HANDLE), max_bytes, contents);
  File file;
  if (const std::error_code error = file.open(native_path(path), GENERIC_READ, OPEN_EXISTING)) return error;
  return read_from(file.handle(), max_bytes, contents);
}

std::error_code write_files(std::span<const OutputFile> files, size_t& failed) {
  std::vector<Destination> destinations(files.size());
  for (failed = 0; failed < files.size(); ++failed) {
    if (const std::error_code error = destinations[failed].find(files[failed].path)) return error;
  }
  for (failed = 0; failed < files.size(); ++failed) {
    if (const std::error_code error = destinations[failed].write(files[failed])) return error;
  }
  for (failed = 0; failed < files.size(); ++failed) {
    if (const std::error_code error = destinations[failed].replace_by_draft()) return error;
  }
  return {};
}

// `std::tmpfile` may choose the root of the drive, where few users can write.
std::error_code open_temporary_file(std::FILE*& file) {
  const std::wstring folder = string_from([](wchar_t* buffer, DWORD size) { return GetTempPathW(size, buffer); });
  std::array<wchar_t, MAX_PATH> name{};
  if (GetTempFileNameW(folder.c_str(), L"hon", 0, name.data()) == 0) return last_error();
  file = _wfopen(name.data(), L"w+bD");  // D: delete on closing
  if (file) return {};
  const std::error_code error(errno, std::generic_category());
  DeleteFileW(name.data());
  return error;
}

}  // namespace hone::os
