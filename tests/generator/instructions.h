// A module as a list of instructions, for tests that look into one or tamper with it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "grammar/grammar.h"

namespace hone::generator {

struct Instruction {
  Op op = Op::Nop;
  Word type = 0;
  Word result = 0;
  std::vector<Word> operands{};
};

struct Listing {
  std::vector<Word> header;
  std::vector<Instruction> instructions;
};

/// Fails unless the words are a header and whole instructions of known opcodes.
std::optional<Listing> decode(std::span<const Word> words);
std::vector<Word> encode(const Listing& listing);

/// The positions in `operands` that hold ids, as far as the operands fit the opcode.
std::vector<size_t> id_positions(const Instruction& instruction);

}  // namespace hone::generator
