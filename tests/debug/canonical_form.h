// A module's text without the accidents of how it was made: its ids, and the order of its types and constants.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hone::generator {

/// A line for each instruction. Ids are numbered as they are first named. Functions come first, and then what they
/// need. Types and plain constants that nothing needs are left out.
std::vector<std::string> canonical_form(std::span<const uint32_t> module);

}  // namespace hone::generator
