// From the text form to SPIR-V. docs/text-form.md describes the syntax, and what is added to a bare function.
#pragma once

#include "filetests/module_builder.h"
#include "filetests/source.h"

namespace hone::filetests {

/// Throws `SyntaxError`. Whether the module is valid is left to the validator.
Words parse_module(const Source& source);

}  // namespace hone::filetests
