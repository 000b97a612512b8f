// Reads scalars as SPIR-V's assembler writes them, whatever the locale. Each gives none for a value out of range.
#pragma once

#include <optional>
#include <string_view>

#include "ir/instruction.h"

namespace hone {

/// Decimal, hexadecimal after "0x", or octal after "0". Hexadecimal can also spell the bits of a negative number.
std::optional<uint64_t> parse_integer(std::string_view text, unsigned width, bool is_signed);

/// The bits of `true` or `false`, of an integer, or of a decimal or hexadecimal float, whichever `type` calls for.
std::optional<uint64_t> parse_scalar(const Inst& type, std::string_view text);

}  // namespace hone
