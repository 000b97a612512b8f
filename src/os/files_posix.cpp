#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <list>
#include <optional>
#include <utility>

#include "os/files.h"
#include "os/read_all.h"
#include "os/write_pieces.h"

namespace hone::os {
namespace {

using Bytes = std::span<const std::byte>;
using Status = struct stat;

constexpr mode_t new_file_mode = 0666;  // less the umask
constexpr mode_t private_mode = 0600;
constexpr mode_t permission_bits = 0777;

std::error_code last_error() { return {errno, std::generic_category()}; }

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor() { reset(-1); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

  void reset(int number) {
    if (is_open()) ::close(number_);
    number_ = number;
  }

  /// A network file system may report a full disk no earlier than this.
  std::error_code close() { return ::close(std::exchange(number_, -1)) == 0 ? std::error_code{} : last_error(); }

 private:
  int number_;
};

/// Defers signals, so that an interrupt cannot strand a temporary file. Another thread can still take one, and then
/// waits for this to end before it ends the process.
class DeferredSignals {
 public:
  DeferredSignals() {
    [[maybe_unused]] static const bool is_prepared = catch_interrupts();
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
    ++count_;
    if (!is_ending_) return;
    --count_;
    for (;;) pause();
  }
  ~DeferredSignals() {
    --count_;
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

 private:
  static bool catch_interrupts() {
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
      struct sigaction action{};
      if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
      action.sa_handler = end_when_safe;
      sigaction(signal, &action, nullptr);
    }
    return true;
  }

  static void end_when_safe(int signal) {
    is_ending_ = true;
    while (count_ != 0) poll(nullptr, 0, 1);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  static inline std::atomic<unsigned> count_ = 0;
  static inline std::atomic<bool> is_ending_ = false;
  sigset_t before_{};
};

std::error_code read_from(int descriptor, size_t max_bytes, FileContents& contents) {
  Status status{};
  if (fstat(descriptor, &status) != 0) return last_error();
  const size_t known_size = S_ISREG(status.st_mode) ? static_cast<size_t>(status.st_size) : 0;
  return read_all(known_size, max_bytes, contents, [&](std::span<std::byte> room, size_t& count) {
    ssize_t got = 0;
    while ((got = read(descriptor, room.data(), room.size())) < 0) {
      if (errno != EINTR) return last_error();
    }
    count = static_cast<size_t>(got);
    return std::error_code{};
  });
}

std::error_code write_all(int descriptor, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return last_error();
    if (count > 0) bytes = bytes.subspan(static_cast<size_t>(count));
  }
  return {};
}

std::error_code write_all(int descriptor, const OutputFile& output) {
  return write_pieces(output, [&](Bytes piece) { return write_all(descriptor, piece); });
}

std::error_code write_directly(const OutputFile& output) {
  Descriptor file(open(output.path.c_str(), O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC));
  if (!file.is_open()) return last_error();
  if (const std::error_code error = write_all(file.number(), output)) return error;
  return file.close();
}

/// Ends in a slash.
std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

/// The name at the end of a chain of links, which need not exist yet. There is none behind a link such as /dev/stdout,
/// which stands for a file that is already open: its holder would never see a replacement.
std::optional<std::string> follow_links(std::string path) {
  constexpr int max_links = 40;
  for (int links = 0; links <= max_links; ++links) {
    Status link{};
    if (lstat(path.c_str(), &link) != 0 || !S_ISLNK(link.st_mode)) return path;
    if (Status proc{}; stat("/proc/self", &proc) == 0 && proc.st_dev == link.st_dev) break;

    std::array<char, PATH_MAX> target{};
    if (readlink(path.c_str(), target.data(), target.size() - 1) <= 0) break;
    path = (target[0] == '/' ? "" : folder_of(path)) + target.data();
  }
  return std::nullopt;
}

/// A file that is written beside its destination, and vanishes unless it takes the destination's place.
class Draft {
 public:
  Draft(std::string destination, std::optional<Status> old)
      : destination_(std::move(destination)), folder_(folder_of(destination_)), old_(old) {}
  ~Draft() {
    if (!name_.empty()) unlink(name_.c_str());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  std::error_code write(const OutputFile& output) {
    // Renaming asks only for a writable folder, and would defeat the file's own protection.
    if (old_ && faccessat(AT_FDCWD, destination_.c_str(), W_OK, AT_EACCESS) != 0) return last_error();
    if (const std::error_code error = write_unnamed(output) ? std::error_code{} : write_named(output)) return error;
    if (old_) inherit_access(*old_);
    return file_.close();
  }

  std::error_code take_its_place() {
    if (rename(name_.c_str(), destination_.c_str()) != 0) return last_error();
    name_.clear();
    return {};
  }

 private:
  /// Names the file only once it is complete, so that even SIGKILL leaves no half of it. Not every system can.
  bool write_unnamed([[maybe_unused]] const OutputFile& output) {
#ifdef O_TMPFILE
    file_.reset(open(folder_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, first_mode()));
    if (!file_.is_open() || write_all(file_.number(), output)) return false;
    const std::string handle = "/proc/self/fd/" + std::to_string(file_.number());
    return !take_free_name(
        [&](const char* name) { return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0; });
#else
    return false;
#endif
  }

  std::error_code write_named(const OutputFile& output) {
    const std::error_code error = take_free_name([&](const char* name) {
      file_.reset(-1);
      file_.reset(open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, first_mode()));
      return file_.is_open();
    });
    return error ? error : write_all(file_.number(), output);
  }

  template <class Create>
  std::error_code take_free_name(Create create) {
    for (unsigned attempt = 0;; ++attempt) {
      std::string name = folder_ + ".hone-" + std::to_string(getpid()) + "-" + std::to_string(attempt);
      if (create(name.c_str())) {
        name_ = std::move(name);
        return {};
      }
      if (errno != EEXIST) return last_error();
    }
  }

  mode_t first_mode() const { return old_ ? private_mode : new_file_mode; }

  /// As far as possible: only root can give a file away, and some file systems have no owners or modes at all.
  void inherit_access(const Status& old) {
    constexpr auto same_user = static_cast<uid_t>(-1);
    for (const uid_t user : {old.st_uid, same_user}) {
      if (fchown(file_.number(), user, old.st_gid) == 0) break;
    }
    fchmod(file_.number(), old.st_mode & permission_bits);
  }

  std::string destination_;
  std::string folder_;
  std::optional<Status> old_;
  Descriptor file_;
  std::string name_;
};

/// Adds a draft if `path` is a regular file or none yet.
std::error_code add_draft(const std::string& path, std::list<Draft>& drafts) {
  if (path == "-") return {};
  Status old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) return last_error();
  if (exists && !S_ISREG(old.st_mode)) return {};
  if (const auto name = follow_links(path)) drafts.emplace_back(*name, exists ? std::optional(old) : std::nullopt);
  return {};
}

}  // namespace

std::error_code read_file(const std::string& path, size_t max_bytes, FileContents& contents) {
  if (path == "-") return read_from(STDIN_FILENO, max_bytes, contents);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC));
  return file.is_open() ? read_from(file.number(), max_bytes, contents) : last_error();
}

std::error_code write_files(std::span<const OutputFile> files, size_t& failed) {
  // A closed pipe and a limit on file size are errors to report, not reasons to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  // Declared first, so that it lasts until no draft is left. A pipe can block, so it starts after those are written.
  std::optional<DeferredSignals> deferred;
  std::list<Draft> drafts;
  std::vector<size_t> drafted;
  std::vector<size_t> direct;
  for (failed = 0; failed < files.size(); ++failed) {
    if (const std::error_code error = add_draft(files[failed].path, drafts)) return error;
    (drafts.size() > drafted.size() ? drafted : direct).push_back(failed);
  }
  for (const size_t position : direct) {
    const OutputFile& output = files[failed = position];
    const std::error_code error = output.path == "-" ? write_all(STDOUT_FILENO, output) : write_directly(output);
    if (error) return error;
  }

  deferred.emplace();
  for (auto position = drafted.begin(); Draft & draft : drafts) {
    if (const std::error_code error = draft.write(files[failed = *position++])) return error;
  }
  for (auto position = drafted.begin(); Draft & draft : drafts) {
    failed = *position++;
    if (const std::error_code error = draft.take_its_place()) return error;
  }
  return {};
}

std::error_code open_temporary_file(std::FILE*& file) {
  const char* const folder = std::getenv("TMPDIR");
  std::string name = std::string(folder && *folder ? folder : "/tmp") + "/hone-XXXXXX";
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) return last_error();
  unlink(name.c_str());
  file = fdopen(descriptor, "w+b");
  if (file) return {};
  const Descriptor unused(descriptor);
  return last_error();
}

}  // namespace hone::os
