#include "cli/process.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace hone::testing {
namespace {

namespace fs = std::filesystem;

std::string read_path(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

/// One of a child's standard streams. It is a file in memory, which never blocks the child.
class Stream {
 public:
  Stream() = default;
  ~Stream() { close(descriptor_); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  void become(int descriptor) const { dup2(descriptor_, descriptor); }
  std::string contents() const { return read_path("/proc/self/fd/" + std::to_string(descriptor_)); }

 private:
  int descriptor_ = memfd_create("stream", MFD_CLOEXEC);
};

}  // namespace

Sandbox::Sandbox() : root_((fs::temp_directory_path() / "hone-test-XXXXXX").string()) {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot make " + root_);
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::permissions(root_, fs::perms::owner_all, ignored);
  fs::remove_all(root_, ignored);
}

void Sandbox::write(const std::string& name, const std::string& bytes) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  if (!(std::ofstream(path(name), std::ios::binary) << bytes)) throw std::runtime_error("cannot write " + name);
}

void Sandbox::copy(const std::string& source_path, const std::string& name) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  fs::copy_file(source_path, path(name));
}

std::string Sandbox::read(const std::string& name) const { return read_path(path(name)); }

Strings Sandbox::list(const std::string& folder) const {
  Strings names;
  for (const auto& entry : fs::directory_iterator(path(folder))) names.push_back(entry.path().filename().string());
  std::ranges::sort(names);
  return names;
}

Exit Sandbox::run(const std::string& program, Strings arguments, const std::function<void()>& prepare) const {
  arguments.insert(arguments.begin(), program);
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string& word) { return word.data(); });

  const Stream in;
  const Stream out;
  const Stream err;
  const pid_t child = fork();
  if (child == 0) {
    in.become(STDIN_FILENO);
    out.become(STDOUT_FILENO);
    err.become(STDERR_FILENO);
    if (chdir(root_.c_str()) == 0) {
      if (prepare) prepare();
      execv(argv[0], argv.data());
    }
    std::_Exit(127);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run " + program);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), out.contents(), err.contents()};
}

std::string to_bytes(const std::vector<uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

std::vector<uint32_t> to_words(const std::string& bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::copy_n(bytes.data(), words.size() * sizeof(uint32_t), reinterpret_cast<char*>(words.data()));
  return words;
}

}  // namespace hone::testing
