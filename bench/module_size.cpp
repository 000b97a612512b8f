#include "bench/module_size.h"

#include <algorithm>
#include <string>
#include <vector>

#include "grammar/grammar.h"

namespace hone::bench {
namespace {

std::string literal_string(std::span<const Word> words) {
  std::string text;
  for (const Word word : words) {
    for (unsigned shift = 0; shift < 32; shift += 8) text += static_cast<char>(word >> shift);
  }
  return text.substr(0, text.find('\0'));
}

/// Recognizes debug instructions, given all instructions in order.
class DebugFilter {
 public:
  bool is_debug(Op op, std::span<const Word> operands) {
    switch (op) {
      case Op::SourceContinued:
      case Op::Source:
      case Op::SourceExtension:
      case Op::Name:
      case Op::MemberName:
      case Op::String:
      case Op::Line:
      case Op::NoLine:
      case Op::ModuleProcessed: return true;
      case Op::ExtInstImport:
        if (operands.empty() || !is_debug_info(extended_set_named(literal_string(operands.subspan(1))))) return false;
        debug_sets_.push_back(operands[0]);
        return true;
      case Op::ExtInst:
      case Op::ExtInstWithForwardRefsKHR:
        return operands.size() > 2 && std::ranges::find(debug_sets_, operands[2]) != debug_sets_.end();
      default: return false;
    }
  }

 private:
  std::vector<Word> debug_sets_;
};

}  // namespace

ModuleSize& ModuleSize::operator+=(const ModuleSize& other) {
  instructions += other.instructions;
  code += other.code;
  bytes += other.bytes;
  return *this;
}

ModuleSize measure(std::span<const uint32_t> words) {
  if (words.size() < header_words) return {};
  ModuleSize size{.bytes = header_words * sizeof(Word)};
  DebugFilter filter;
  bool in_functions = false;
  for (words = words.subspan(header_words); !words.empty();) {
    const size_t length = words[0] >> 16;
    if (length == 0 || length > words.size()) break;
    const Op op = core_op(words[0] & 0xFFFF).value_or(Op::Nop);
    in_functions |= op == Op::Function;
    size.instructions += 1;
    if (!filter.is_debug(op, words.subspan(1, length - 1))) {
      size.code += in_functions ? 1 : 0;
      size.bytes += length * sizeof(Word);
    }
    words = words.subspan(length);
  }
  return size;
}

}  // namespace hone::bench
