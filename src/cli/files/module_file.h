// SPIR-V modules on disk. Whatever goes wrong throws a `Failure` that names the file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "os/files.h"
#include "validator/interface.h"

namespace hone::cli {

enum class ByteOrder : uint8_t { Host, Swapped };

struct ModuleFile {
  std::string name;             // for messages
  std::vector<uint32_t> words;  // in the host's order
  ByteOrder stored_order = ByteOrder::Host;
};

/// Reads a binary of either byte order, hex text or assembly, as the contents tell. `target_env` gives the version of
/// assembly that names none.
ModuleFile read_module_file(const std::string& path, const char* target_env = validator::Rules().target_env);

/// Replaces none of the files unless all could be written.
void write_output_files(std::span<const os::OutputFile> files);

/// Writes the module, as assembly if `path` ends in ".spvasm", and its companions. Replaces none of the files unless
/// all could be written.
void write_module_file(const std::string& path, std::vector<uint32_t> words, ByteOrder order,
                       std::vector<os::OutputFile> companions = {});

struct ModuleOutput {
  std::string path;
  std::vector<uint32_t> words;
  ByteOrder order = ByteOrder::Host;
};

/// The same for several modules that belong together.
void write_module_files(std::span<ModuleOutput> modules, std::vector<os::OutputFile> companions = {});

}  // namespace hone::cli
