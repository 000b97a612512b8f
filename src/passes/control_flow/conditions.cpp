#include "passes/control_flow/conditions.h"

#include "ir/constants.h"

namespace hone {
namespace {

struct Spelling {
  Op canonical = Op::Nop;
  bool is_swapped = false;
  bool is_negated = false;
};

Spelling spelling_of(Op op) {
  using enum Op;
  switch (op) {
    case IEqual:
    case SLessThan:
    case ULessThan:
    case FOrdEqual:
    case FOrdNotEqual:
    case FOrdLessThan:
    case FOrdLessThanEqual: return {op};
    case INotEqual: return {IEqual, false, true};
    case SGreaterThan: return {SLessThan, true, false};
    case SGreaterThanEqual: return {SLessThan, false, true};
    case SLessThanEqual: return {SLessThan, true, true};
    case UGreaterThan: return {ULessThan, true, false};
    case UGreaterThanEqual: return {ULessThan, false, true};
    case ULessThanEqual: return {ULessThan, true, true};
    case FUnordNotEqual: return {FOrdEqual, false, true};
    case FUnordEqual: return {FOrdNotEqual, false, true};
    case FOrdGreaterThan: return {FOrdLessThan, true, false};
    case FUnordGreaterThanEqual: return {FOrdLessThan, false, true};
    case FUnordLessThanEqual: return {FOrdLessThan, true, true};
    case FOrdGreaterThanEqual: return {FOrdLessThanEqual, true, false};
    case FUnordGreaterThan: return {FOrdLessThanEqual, false, true};
    case FUnordLessThan: return {FOrdLessThanEqual, true, true};
    default: return {};
  }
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

std::optional<bool> compare_constants(Op op, const Inst& type, uint64_t a, uint64_t b) {
  if (type.op == Op::TypeInt) {
    if (op == Op::IEqual) return a == b;
    if (op == Op::ULessThan) return a < b;
    if (op == Op::SLessThan) return sign_extend(a, type.literal(0)) < sign_extend(b, type.literal(0));
  }
  const std::optional<int64_t> x = float_rank(type, a);
  const std::optional<int64_t> y = float_rank(type, b);
  if (!x || !y) return std::nullopt;
  switch (op) {
    case Op::FOrdEqual: return *x == *y;
    case Op::FOrdNotEqual: return *x != *y;
    case Op::FOrdLessThan: return *x < *y;
    case Op::FOrdLessThanEqual: return *x <= *y;
    default: return std::nullopt;
  }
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
  const Spelling spelling = spelling_of(module.op(condition));
  if (spelling.canonical == Op::Nop) return {.left = condition, .is_negated = is_negated};
  const std::span<const Value> sides = module.operands(condition);
  return {spelling.canonical, sides[spelling.is_swapped ? 1 : 0], sides[spelling.is_swapped ? 0 : 1],
          is_negated != spelling.is_negated};
}

std::optional<bool> constant_outcome(const Module& module, const Predicate& predicate) {
  const std::optional<uint64_t> left = scalar_bits(module, predicate.left);
  if (!left) return std::nullopt;
  if (predicate.op == Op::Nop) return (*left != 0) != predicate.is_negated;
  const std::optional<uint64_t> right = scalar_bits(module, predicate.right);
  if (!right) return std::nullopt;
  const std::optional<bool> holds = compare_constants(predicate.op, module[module.type(predicate.left)], *left, *right);
  return holds ? std::optional(*holds != predicate.is_negated) : std::nullopt;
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
