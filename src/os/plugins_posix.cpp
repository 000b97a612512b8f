#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "os/plugins.h"

namespace hone::os {

std::string program_folder() {
  std::array<char, PATH_MAX> buffer{};
  // Without /proc, any answer but the working folder will do: code must never be loaded from there by accident.
  if (readlink("/proc/self/exe", buffer.data(), buffer.size() - 1) <= 0) return "/usr/bin/";
  const std::string program = buffer.data();
  return program.substr(0, program.rfind('/') + 1);
}

void* load_symbol(const std::string& path, const char* symbol, std::string& error) {
  // A name without a slash would be looked for among the system's libraries.
  const std::string file = path.find('/') == std::string::npos ? "./" + path : path;
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (address == nullptr) {
    const char* cause = dlerror();
    error = cause != nullptr ? cause : file + ": cannot be loaded";
  }
  return address;
}

}  // namespace hone::os
