// SPIR-V binaries on disk, in either byte order. Whatever goes wrong throws a `Failure` that names the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "os/files.h"

namespace hone::cli {

/// A hundred times the largest real modules.
inline constexpr size_t max_input_mebibytes = 256;

enum class ByteOrder : uint8_t { Host, Swapped };

struct ModuleFile {
  std::string name;             // for messages
  std::vector<uint32_t> words;  // in the host's order
  ByteOrder stored_order = ByteOrder::Host;
};

ModuleFile read_module_file(const std::string& path);

/// Writes the module and its companions, and replaces none of the files unless all could be written.
void write_module_file(const std::string& path, std::vector<uint32_t> words, ByteOrder order,
                       std::vector<os::OutputFile> companions = {});

}  // namespace hone::cli
