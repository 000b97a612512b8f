#include "cli/files/module_file.h"

#include <algorithm>
#include <list>
#include <span>
#include <utility>

#include "cli/common/messages.h"
#include "cli/files/assembly.h"
#include "cli/files/hex_text.h"
#include "cli/files/mistaken_input.h"
#include "cli/files/text.h"
#include "grammar/grammar.h"

namespace hone::cli {
namespace {

constexpr uint32_t swap_bytes(uint32_t word) {
  return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

/// Strings need no care: SPIR-V defines their characters by their place in a word's value, not in memory.
void swap_byte_order(std::span<uint32_t> words) { std::ranges::transform(words, words.begin(), swap_bytes); }

/// Returns the order that the words were in.
ByteOrder put_in_host_order(std::span<uint32_t> words) {
  if (words.front() == spirv_magic) return ByteOrder::Host;
  swap_byte_order(words);
  return ByteOrder::Swapped;
}

std::vector<uint32_t> read_text(std::string_view bytes, const char* target_env) {
  if (const auto explanation = explain_other_binary(bytes)) throw Failure(std::string(*explanation));
  const std::string text = plain_text(bytes);
  if (looks_like_assembly(text)) return assemble(text, target_env);
  std::optional<std::vector<uint32_t>> words = read_hex_text(text);
  if (!words) throw Failure(std::string(explain_other_text(text)));
  put_in_host_order(*words);
  return std::move(*words);
}

}  // namespace

ModuleFile read_module_file(const std::string& path, const char* target_env) {
  std::string name = input_name(path);
  os::FileContents contents = read_input(path);
  if (contents.bytes == 0) throw Failure(name, "byte 0: the input is empty");
  if (contents.words[0] != spirv_magic && contents.words[0] != swap_bytes(spirv_magic)) {
    return {name, naming_file(name, [&] { return read_text(bytes_of(contents), target_env); })};
  }
  if (contents.bytes % sizeof(uint32_t) != 0) {
    throw Failure(name, "byte " + std::to_string(contents.bytes) + ": the input ends in the middle of a word");
  }
  const ByteOrder order = put_in_host_order(contents.words);
  return {std::move(name), std::move(contents.words), order};
}

void write_output_files(std::span<const os::OutputFile> files) {
  size_t failed = 0;
  if (const std::error_code error = os::write_files(files, failed)) {
    throw Failure(files[failed].path == "-" ? "<stdout>" : files[failed].path, "cannot write: " + error.message());
  }
}

void write_module_file(const std::string& path, std::vector<uint32_t> words, ByteOrder order,
                       std::vector<os::OutputFile> companions) {
  ModuleOutput module{path, std::move(words), order};
  write_module_files({&module, 1}, std::move(companions));
}

void write_module_files(std::span<ModuleOutput> modules, std::vector<os::OutputFile> companions) {
  std::vector<os::OutputFile> files = std::move(companions);
  std::list<std::string> assemblies;
  for (ModuleOutput& module : modules) {
    if (module.path.ends_with(".spvasm")) {
      assemblies.push_back(naming_file(module.path, [&] { return disassemble(module.words); }));
      files.push_back({module.path, std::as_bytes(std::span(assemblies.back()))});
    } else {
      if (module.order == ByteOrder::Swapped) swap_byte_order(module.words);
      files.push_back({module.path, std::as_bytes(std::span(module.words))});
    }
  }
  write_output_files(files);
}

}  // namespace hone::cli
