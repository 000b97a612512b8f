// Shared libraries that are loaded while the program runs.
#pragma once

#include <string>

/// Marks a function of a plugin that `load_symbol` is to find.
#ifdef _WIN32
#define HONE_PLUGIN_EXPORT extern "C" __declspec(dllexport)
#else
#define HONE_PLUGIN_EXPORT extern "C" [[gnu::visibility("default")]]
#endif

namespace hone::os {

/// The folder that holds this program, with a separator at its end.
std::string program_folder();

/// The address of `symbol` in the library at `path`, which stays loaded for good. On failure: null, and why in `error`.
void* load_symbol(const std::string& path, const char* symbol, std::string& error);

}  // namespace hone::os
