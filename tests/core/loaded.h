// A module in the IR, for tests that look inside the optimizer.
#pragma once

#include <stdexcept>
#include <string>

#include "binary/reader.h"
#include "filetests/parser.h"
#include "grammar/operand_walk.h"
#include "ir/function.h"

namespace hone {

inline std::vector<Word> words_of(const std::string& text) {
  return filetests::parse_module(filetests::split_lines(text));
}

class Loaded {
 public:
  explicit Loaded(const std::vector<Word>& words) : module(arena, words.size()) {
    read_module(words, module, 0x3FFFFF);
  }
  explicit Loaded(const std::string& text) : Loaded(words_of(text)) {}

  Value value(const std::string& wanted) const {
    for (Value candidate{1}; candidate.index < module.size(); ++candidate.index) {
      if (module.is_freed(candidate)) continue;
      const Inst& first = module[module.first_annotation(candidate)];
      if (first.op == Op::Name && decode_string(first.literals()) == wanted) return candidate;
    }
    throw std::logic_error("nothing is named " + wanted);
  }
  Block* block(const std::string& name) const { return module.block(value(name)); }
  Function& function(const std::string& name = "f") const { return *module.function(value(name)); }

  Arena arena;
  Module module;
};

}  // namespace hone
