// What sets one generated program apart from another before any code is written. Each program leans far towards some
// features and leaves others out, which reaches corners that an even mix of everything would not.
#pragma once

#include <vector>

#include "generator/random.h"
#include "generator/types.h"
#include "grammar/grammar.h"

namespace hone::generator {

enum class Stage : uint8_t { Compute, Fragment };

struct Profile {
  Word version = 0;
  Stage stage = Stage::Compute;
  unsigned entry_points = 1;
  unsigned workgroup_size = 1;
  unsigned size = 0;  ///< Roughly the ids that the code defines.

  unsigned private_variables = 0;
  unsigned spec_constants = 0;
  bool workgroup_variable = false;
  bool aliased_buffers = false;
  bool private_results = false;  ///< The results gather in Private variables, and are copied out at the end.
  bool debug_info = false;

  // Percentages.
  unsigned through_memory = 0;  ///< Values go through variables, as glslang's do, and not through phis.
  unsigned foldable = 0;        ///< Conditions, selectors and expressions have only constants for leaves.
  unsigned mixed_signs = 0;     ///< An operand's signedness is unrelated to the result's.
  unsigned precise = 0;         ///< Float arithmetic is NoContraction.
  unsigned relaxed = 0;         ///< Float arithmetic is RelaxedPrecision.
  unsigned exits = 0;           ///< An arm ends in a break, a continue or a return.
  unsigned kept_calls = 0;      ///< A callee is DontInline.
  unsigned hints = 0;           ///< A selection or a loop has a hint.

  [[nodiscard]] bool shares_memory() const { return workgroup_variable && workgroup_size > 1; }
  [[nodiscard]] bool at_least(Word minor) const { return version >= spirv_version(1, minor); }
};

/// The few types that a program works with, so that values of one type meet often.
struct Palette {
  std::vector<TypeRef> integers;
  std::vector<TypeRef> floats;
  std::vector<TypeRef> all;  ///< Those scalars, bool and some composites. A type that is listed twice is used more.
};

Profile draw_profile(Random& random);
Palette draw_palette(Random& random, TypeTable& types);

}  // namespace hone::generator
