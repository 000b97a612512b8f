// The instructions that make up most of any function: they only compute, load or store, and their word count alone
// tells their ids from their literals. One lookup says all that the reader needs to know about them.
#pragma once

#include <array>

#include "grammar/grammar.h"

namespace hone {

struct alignas(8) PlainForm {
  Op op = Op::Nop;
  uint8_t least_words = 0;
  uint8_t word_counts = 0;  // how many there are, from the least upward; zero if the opcode is never plain
  uint8_t most_ids = 0;

  bool fits(size_t word_count) const { return word_count - least_words < word_counts; }
};

/// By SPIR-V's number. No later opcode is common. Each but OpStore has a type and a result.
using PlainForms = std::array<PlainForm, 256>;

const PlainForms& plain_forms();

}  // namespace hone
