// The steps of specializing a module, for one constant at a time.
#pragma once

#include <optional>
#include <string_view>

#include "ir/module.h"

namespace hone {

/// The SpecId of a specialization constant that has a default value of its own.
std::optional<Word> spec_id(const Module& module, Value global);

/// Takes a bit pattern, lowest word first. Returns false, and changes nothing, if that has the wrong size for the type.
bool set_default(Module& module, Value constant, std::span<const Word> words);
/// The same for a scalar as the assembler writes it, or for "#" and a list of words in hexadecimal.
bool set_default_from_text(Module& module, Value constant, std::string_view text);

/// Makes a constant of a specialization constant's default. It keeps its id and names. Does nothing to other globals.
void freeze(Module& module, Value global);

/// Evaluates the expressions that freezing has decided.
void fold_spec_expressions(Module& module);

/// Restores what the module and its passes take for granted, once globals have become constants.
void note_new_constants(Module& module);

}  // namespace hone
