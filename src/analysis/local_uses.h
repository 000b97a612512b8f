// How each local variable is used: the one walk that splitting and promotion share.
#pragma once

#include "analysis/dominance.h"

namespace hone {

struct Local {
  Value variable{};
  bool escapes = false;     // its address, or a member's, is used for more than plain loads and stores
  bool is_dynamic = false;  // an access chain into it has an index that is not a constant in range
  bool has_chains = false;  // an access chain leads into it
  bool is_written_in_part = false;

  friend bool operator==(const Local&, const Local&) = default;
};

struct LocalUse {
  enum Kind : uint8_t { Load, Store, Chain, Debug, Escape };

  Value user;
  Value pointer;   // the variable, or an access chain into it
  uint32_t local;  // an index into `locals`
  Kind kind;

  friend bool operator==(const LocalUse&, const LocalUse&) = default;
};

struct LocalUses {
  LocalUses(const Function& function, const Dominance& dominance);

  Vector<Local> locals;
  /// In the order of `Dominance::preorder`, and then of each block. Uses by phis come last.
  Vector<LocalUse> uses;

  friend bool operator==(const LocalUses&, const LocalUses&) = default;
};

/// The type that a chain's indices lead to from `base`, if all are constants in range.
Type type_after_constant_indices(const Module& module, Type base, std::span<const Value> indices);

}  // namespace hone
