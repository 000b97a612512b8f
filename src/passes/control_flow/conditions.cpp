#include "passes/control_flow/conditions.h"

#include "ir/constants.h"

namespace hone {
namespace {

/// Of a comparison and its opposite, the one that is false for NaN stands for both, or for integers the narrower one.
bool stands_for_its_opposite(const Comparison& comparison) {
  const Orders holds = comparison.holds;
  if (comparison.domain == Domain::Float) return !holds.has(Order::Unordered);
  return holds == Orders{Order::Less} || holds == Orders{Order::Equal} || holds == Orders{Order::Greater};
}

/// An integer that is ordered as the float is. None where modes decide the outcome: for infinities, NaNs and denormals.
std::optional<int64_t> float_rank(const Inst& type, uint64_t bits) {
  constexpr uint64_t least_normal = 0x0080'0000;
  constexpr uint64_t infinity = 0x7F80'0000;
  if (type.op != Op::TypeFloat || type.literal(0) != 32) return std::nullopt;
  const uint64_t magnitude = low_bits(bits, 31);
  if (magnitude != 0 && (magnitude < least_normal || magnitude >= infinity)) return std::nullopt;
  return static_cast<int64_t>(magnitude) * (magnitude == bits ? 1 : -1);
}

template <class Number>
Order order_between(Number a, Number b) {
  return a < b ? Order::Less : a == b ? Order::Equal : Order::Greater;
}

std::optional<Order> order_of_constants(Domain domain, const Inst& type, uint64_t a, uint64_t b) {
  if (domain == Domain::Unsigned) return order_between(a, b);
  if (type.op == Op::TypeInt) return order_between(sign_extend(a, type.literal(0)), sign_extend(b, type.literal(0)));
  const std::optional<int64_t> x = float_rank(type, a);
  const std::optional<int64_t> y = float_rank(type, b);
  return x && y ? std::optional(order_between(*x, *y)) : std::nullopt;
}

}  // namespace

Predicate predicate_of(const Module& module, Value condition) {
  // Simplifying leaves no longer chain than one.
  constexpr unsigned max_negations = 4;
  unsigned negations = 0;
  for (; negations < max_negations && module.op(condition) == Op::LogicalNot; ++negations) {
    condition = module.operand(condition, 0);
  }
  const bool is_negated = negations % 2 != 0;
  const std::optional<Comparison> written = comparison_of(module.op(condition));
  if (!written) return {.left = condition, .is_negated = is_negated};
  const bool is_opposite = !stands_for_its_opposite(*written);
  const Comparison comparison = is_opposite ? written->negated() : *written;
  const bool is_swapped = comparison.holds.has(Order::Greater) && !comparison.holds.has(Order::Less);
  const std::span<const Value> sides = module.operands(condition);
  return {is_swapped ? comparison.swapped() : comparison, sides[is_swapped ? 1 : 0], sides[is_swapped ? 0 : 1],
          is_negated != is_opposite};
}

std::optional<bool> constant_outcome(const Module& module, const Predicate& predicate) {
  const std::optional<uint64_t> left = scalar_bits(module, predicate.left);
  if (!left) return std::nullopt;
  if (!predicate.comparison) return (*left != 0) != predicate.is_negated;
  const std::optional<uint64_t> right = scalar_bits(module, predicate.right);
  if (!right) return std::nullopt;
  const auto [domain, holds] = *predicate.comparison;
  const std::optional<Order> order = order_of_constants(domain, module[module.type(predicate.left)], *left, *right);
  return order ? std::optional(holds.has(*order) != predicate.is_negated) : std::nullopt;
}

std::optional<bool> way_taken(const Dominance& dominance, const Block* fork, const Block* block, uint32_t position) {
  const Block* const from = block->predecessor(position);
  if (from == fork) return block == fork->if_true();
  for (const bool way : {true, false}) {
    const Block* const arm = target_if(fork, way);
    if (dominance.dominates(arm, from) && is_only_way_in(dominance, fork, arm)) return way;
  }
  return std::nullopt;
}

}  // namespace hone
