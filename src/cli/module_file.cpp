#include "cli/module_file.h"

#include <algorithm>
#include <span>
#include <utility>

#include "cli/messages.h"
#include "grammar/grammar.h"

namespace hone::cli {
namespace {

constexpr uint32_t swap_bytes(uint32_t word) {
  return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

/// Strings need no care: SPIR-V defines their characters by their place in a word's value, not in memory.
void swap_byte_order(std::span<uint32_t> words) { std::ranges::transform(words, words.begin(), swap_bytes); }

}  // namespace

ModuleFile read_module_file(const std::string& path) {
  std::string name = path == "-" ? "<stdin>" : path;
  os::FileContents contents;
  if (const std::error_code error = os::read_file(path, max_input_mebibytes << 20, contents)) {
    if (error != std::errc::file_too_large) throw Failure(name, "cannot read: " + error.message());
    throw Failure(name, "larger than the limit of " + std::to_string(max_input_mebibytes) + " MiB");
  }

  if (contents.bytes == 0) throw Failure(name, "byte 0: the input is empty");
  const ByteOrder order = contents.words[0] == swap_bytes(spirv_magic) ? ByteOrder::Swapped : ByteOrder::Host;
  if (order == ByteOrder::Swapped) swap_byte_order(contents.words);
  if (contents.words[0] != spirv_magic) throw Failure(name, "byte 0: not a SPIR-V binary: wrong magic number");
  if (contents.bytes % sizeof(uint32_t) != 0) {
    throw Failure(name, "byte " + std::to_string(contents.bytes) + ": the input ends in the middle of a word");
  }
  return {std::move(name), std::move(contents.words), order};
}

void write_module_file(const std::string& path, std::vector<uint32_t> words, ByteOrder order,
                       std::vector<os::OutputFile> companions) {
  if (order == ByteOrder::Swapped) swap_byte_order(words);
  std::vector<os::OutputFile> files = std::move(companions);
  files.push_back({path, std::as_bytes(std::span(words))});
  size_t failed = 0;
  if (const std::error_code error = os::write_files(files, failed)) {
    throw Failure(files[failed].path == "-" ? "<stdout>" : files[failed].path, "cannot write: " + error.message());
  }
}

}  // namespace hone::cli
