// What an instruction may name at some point of a function.
#pragma once

#include <vector>

#include "generator/module_builder.h"

namespace hone::generator {

/// No float in a variable, an aggregate, a loop's phi or an argument has a greater magnitude.
inline constexpr unsigned stored_bound = 32;
/// Nor any other float than this, up to which every width holds the integers exactly.
inline constexpr unsigned computed_bound = 1024;

/// What is known of the floats in a value.
struct Range {
  unsigned bound = stored_bound;
  /// They are integers that no rounding has touched. Only such floats may decide a branch or become an integer.
  bool whole = false;
};

struct Value {
  Id id = 0;
  TypeRef type = nullptr;
  Range range{};
  bool is_constant = false;
};
using Values = std::vector<Value>;

/// How an invocation finds its own part of a variable that it shares with others.
enum class Slot : uint8_t {
  None,
  Record,   ///< `variable.records[global index]`
  Element,  ///< `variable[local index]`
};

/// Initialized memory that only this invocation writes.
struct Place {
  Id id = 0;
  TypeRef type = nullptr;  ///< After the slot's indices.
  spv::StorageClass storage = spv::StorageClass::Function;
  Slot slot = Slot::None;
  bool writable = true;
  bool external = false;  ///< Filled from outside the program, so its floats can be anything.
  bool is_chain = false;
};

/// The definitions that dominate a point, in the order in which they run.
struct Scope {
  Values values;
  std::vector<Place> places;
};

}  // namespace hone::generator
