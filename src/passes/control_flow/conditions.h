// What a branch tests, and where its outcome is known.
#pragma once

#include <optional>

#include "analysis/comparison.h"
#include "analysis/dominance.h"
#include "ir/effects.h"

namespace hone {

/// A condition in a form that is the same for `a < b`, `b > a` and `!(a >= b)`. The identities hold for NaN too.
struct Predicate {
  std::optional<Comparison> comparison{};  // none if `left` is itself the boolean
  Value left{};
  Value right{};
  bool is_negated = false;

  /// Whether the two are equal or opposite.
  bool asks_the_same(const Predicate& other) const {
    if (comparison != other.comparison) return false;
    return (left == other.left && right == other.right) ||
           (is_symmetric() && left == other.right && right == other.left);
  }
  bool is_symmetric() const { return comparison && comparison->swapped() == *comparison; }
  bool equates_bits() const { return comparison == Comparison{Domain::Unsigned, {Order::Equal}}; }
};

Predicate predicate_of(const Module& module, Value condition);

/// The outcome, if the operands are constants.
std::optional<bool> constant_outcome(const Module& module, const Predicate& predicate);

/// The boolean that a block branches two ways on. None for any other block.
inline Value branch_condition(const Function& function, const Block* block) {
  if (block->successors.size() != 2) return {};
  const Module& module = function.module();
  const Value branch = function.terminator(block);
  if (module.op(branch) != Op::BranchConditional) return {};
  const Value condition = module.operand(branch, 0);
  return module.op(module.type(condition)) == Op::TypeBool ? condition : Value{};
}

inline bool is_phi_of(const Module& module, const Block* block, Value value) {
  return module.op(value) == Op::Phi && module.block(value) == block;
}

inline Block* target_if(const Block* block, bool way) { return way ? block->if_true() : block->if_false(); }

inline bool has_hint(const Module& module, const Block* header, spv::SelectionControl hint) {
  return header->hints && has_bit(module[header->hints].literal(0), hint);
}

/// `position`, or the first instruction after it that is not debug information.
inline Value skip_debug(const Module& module, Value position) {
  while (is_debug(module.op(position))) position = module[position].next();
  return position;
}

/// Whether a block has one way in, and does nothing but go on to the next.
inline bool only_passes_on(const Function& function, const Block* block) {
  const Module& module = function.module();
  return block->predecessors.size() == 1 && !block->is_header() &&
         module.op(skip_debug(module, function.first(block))) == Op::Branch;
}

/// Whether whatever `to` dominates has come by the edge from `from`.
inline bool is_only_way_in(const Dominance& dominance, const Block* from, const Block* to) {
  const auto comes_by_it = [&](Edge edge) { return edge.block == from || dominance.dominates(to, edge.block); };
  return dominance.parent(to) == from && std::ranges::all_of(to->predecessors, comes_by_it);
}

/// The way that the conditional branch of `fork` must have gone, if `block` is entered by the edge at `position`.
std::optional<bool> way_taken(const Dominance& dominance, const Block* fork, const Block* block, uint32_t position);

}  // namespace hone
