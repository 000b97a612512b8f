#include "os/api_windows.h"
// After windows.h, which it needs.
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <cstdio>
#include <vector>

#include "os/program.h"

namespace hone::os {
namespace {

/// `main` gets them in the system's code page, which has lost the characters of other scripts.
std::vector<std::string> arguments_in_utf8() {
  int count = 0;
  wchar_t** const wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 0; i < count; ++i) arguments.push_back(to_utf8(wide[i]));
  LocalFree(wide);
  return arguments;
}

}  // namespace

int run_program(int /*argc*/, char** /*argv*/, ProgramBody body) {
  const std::vector<std::string> arguments = arguments_in_utf8();
  std::vector<const char*> words;
  for (const std::string& argument : arguments) words.push_back(argument.c_str());

  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  // The console belongs to the whole build, so its code page changes only for a command line that needs it.
  const bool is_ascii = to_utf8(GetCommandLineW()).size() == std::wstring_view(GetCommandLineW()).size();
  const UINT code_page = GetConsoleOutputCP();
  const bool switches = !is_ascii && code_page != CP_UTF8 && SetConsoleOutputCP(CP_UTF8);
  const int status = body(words);
  std::fflush(nullptr);
  if (switches) SetConsoleOutputCP(code_page);
  return status;
}

size_t terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO console{};
  return GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &console) ? console.dwSize.X : 0;
}

}  // namespace hone::os
