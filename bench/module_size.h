// How large a module is, counted without hone's reader so that any optimizer's output is measured alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace hone::bench {

struct ModuleSize {
  size_t instructions = 0;  // of every kind: what an optimizer has to read
  size_t code = 0;          // instructions inside functions, without debug information
  size_t bytes = 0;         // of the whole module, without names and debug information

  ModuleSize& operator+=(const ModuleSize& other);
};

/// Stops at an instruction that does not fit.
ModuleSize measure(std::span<const uint32_t> words);

}  // namespace hone::bench
