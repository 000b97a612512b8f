#include "os/api_windows.h"
#include "os/plugins.h"

namespace hone::os {

std::string program_folder() {
  const std::string program =
      to_utf8(string_from([](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(nullptr, buffer, size); }));
  return program.substr(0, program.rfind('\\') + 1);
}

void* load_symbol(const std::string& path, const char* symbol, std::string& error) {
  // What the library depends on may lie beside it or beside the program, but never in the working folder.
  const HMODULE library = LoadLibraryExW(native_path(path).c_str(), nullptr,
                                         LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  const FARPROC address = library != nullptr ? GetProcAddress(library, symbol) : nullptr;
  if (address == nullptr) {
    const std::error_code cause = last_error();
    error = path + ": " + cause.message();
  }
  return reinterpret_cast<void*>(address);
}

}  // namespace hone::os
