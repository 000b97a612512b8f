#include "cli/files/assembly.h"

#include <new>

#include "cli/files/text.h"
#include "cli/files/tools_module.h"

namespace hone::cli {
namespace {

struct Opening {
  std::string_view version;     // such as "1.3"; empty if no comment gives one
  std::string_view first_code;  // the first line that is no comment
};

Opening opening_of(std::string_view text) {
  constexpr std::string_view label = "Version:";
  Opening opening;
  while (!text.empty() && opening.first_code.empty()) {
    const std::string_view line = without_leading_blanks(take_line(text));
    if (!line.starts_with(';')) {
      opening.first_code = line;
    } else if (const auto comment = without_leading_blanks(line.substr(1)); comment.starts_with(label)) {
      const std::string_view rest = without_leading_blanks(comment.substr(label.size()));
      const std::string_view version = rest.substr(0, rest.find_first_not_of("0123456789."));
      if (version.size() == 3 && version.starts_with("1.")) opening.version = version;
    }
  }
  return opening;
}

template <class Container>
validator::Destination destination_in(Container& container) {
  const auto allocate = [](void* owner, size_t bytes) noexcept -> void* {
    try {
      auto& destination = *static_cast<Container*>(owner);
      destination.resize(bytes / sizeof(typename Container::value_type));
      return destination.data();
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  };
  return {&container, allocate};
}

}  // namespace

bool looks_like_assembly(std::string_view text) {
  const std::string_view code = opening_of(text).first_code;
  if (code.starts_with('%')) return code.find("Op") != std::string_view::npos;
  return code.size() > 2 && code.starts_with("Op") && code[2] >= 'A' && code[2] <= 'Z';
}

std::vector<uint32_t> assemble(std::string_view text, const char* target_env) {
  auto* const tool = reinterpret_cast<validator::Assemble*>(load_tool(validator::assemble_symbol, "reading assembly"));
  const std::string_view version = opening_of(text).version;
  const std::string environment = version.empty() ? target_env : std::string("spv").append(version);
  std::vector<uint32_t> words;
  validator::Verdict verdict;
  tool(environment.c_str(), text.data(), text.size(), destination_in(words), &verdict);
  if (!is_accepted(verdict, environment)) throw Failure(at_line(verdict.place, cause_of(verdict)));
  return words;
}

std::string disassemble(std::span<const uint32_t> words) {
  auto* const tool =
      reinterpret_cast<validator::Disassemble*>(load_tool(validator::disassemble_symbol, "writing assembly"));
  const char* const newest = validator::Rules().target_env;
  std::string text;
  validator::Verdict verdict;
  tool(newest, words.data(), words.size(), destination_in(text), &verdict);
  if (!is_accepted(verdict, newest)) throw Failure("SPIRV-Tools cannot write it as assembly: " + cause_of(verdict));
  return text;
}

}  // namespace hone::cli
