// Preloaded into hone to make its output go wrong. The environment says how:
//
//   FAULT=full    the disk is full after the first 100 bytes
//   FAULT=short   no write takes more than 100 bytes, and every other one is interrupted
//   FAULT=kill    SIGKILL arrives after the first 100 bytes
//   FAULT=term    SIGTERM does
//   NO_TMPFILE=1  the file system cannot hold a file without a name
#undef _FORTIFY_SOURCE  // which defines open() itself

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <string_view>

namespace {

int fail(int error) {
  errno = error;
  return -1;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] ssize_t write(int descriptor, const void* bytes, size_t size) {
  const char* const setting = std::getenv("FAULT");
  if (setting != nullptr && descriptor != STDERR_FILENO) {
    static unsigned calls = 0;
    const std::string_view fault = setting;
    calls += 1;
    if (fault == "full" && calls > 1) return fail(ENOSPC);
    if (fault == "short" && calls % 2 == 0) return fail(EINTR);
    if (fault == "kill" && calls == 2) raise(SIGKILL);
    if (fault == "term" && calls == 2) raise(SIGTERM);
    size = std::min<size_t>(size, 100);
  }
  return syscall(SYS_write, descriptor, bytes, size);
}

extern "C" [[gnu::visibility("default")]] int open(const char* path, int flags, ...) {
  const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  if (unnamed && std::getenv("NO_TMPFILE") != nullptr) return fail(EOPNOTSUPP);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = unnamed || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}
