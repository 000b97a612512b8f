// Runs programs in a folder of their own, as a user would.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace hone::testing {

using Strings = std::vector<std::string>;

struct Exit {
  int status = 0;  // negative for a signal
  std::string out;
  std::string err;
};

/// A temporary folder. All names are relative to it.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  std::string path(const std::string& name) const { return root_ + "/" + name; }

  /// Makes the folders on the way too.
  void write(const std::string& name, const std::string& bytes) const;
  void copy(const std::string& source_path, const std::string& name) const;
  std::string read(const std::string& name) const;

  /// Sorted, with hidden files.
  Strings list(const std::string& folder = ".") const;

  /// `prepare` runs in the child, just before the program. Standard input is empty unless it says otherwise.
  Exit run(const std::string& program, Strings arguments, const std::function<void()>& prepare = {}) const;

 private:
  std::string root_;
};

std::string to_bytes(const std::vector<uint32_t>& words);
std::vector<uint32_t> to_words(const std::string& bytes);

}  // namespace hone::testing
