// From words to IR, with hone's own structural check.
#pragma once

#include <span>

#include "ir/module.h"

namespace hone {

/// A good size for the pool of the module that `words` hold.
inline size_t expected_instructions(std::span<const Word> words) { return words.size() / 4; }

/// Fills an empty module. Throws `InputError` if the words are not a sound module, and `Unsupported` if they use
/// something that hone cannot represent.
///
/// What passes rely on is checked: framing, operand counts, that ids are defined once and dominate their uses, and
/// the rules of structured control flow. The types of operands are not.
///
/// The IR differs from the words in form only. Unreachable blocks are gone, decoration groups are spread over their
/// targets, equal constants are one, and OpUndef is global.
void read_module(std::span<const Word> words, Module& module, Word max_id_bound);

}  // namespace hone
