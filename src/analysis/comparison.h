// The comparisons of integers, booleans and floats in one form: the orders of the operands for which each holds.
#pragma once

#include <optional>

#include "ir/instruction.h"

namespace hone {

enum class Order : uint8_t { Less, Equal, Greater, Unordered };
using Orders = EnumSet<Order, uint8_t>;

enum class Domain : uint8_t { Unsigned, Signed, Float };

struct Comparison {
  Domain domain;
  Orders holds;

  /// Not `a < b` is `a >= b` or unordered.
  Comparison negated() const {
    const Orders ordered = {Order::Less, Order::Equal, Order::Greater};
    return {domain, (domain == Domain::Float ? ordered | Orders{Order::Unordered} : ordered) - holds};
  }

  /// With the operands exchanged.
  Comparison swapped() const {
    Orders mirrored = holds - Orders{Order::Less, Order::Greater};
    if (holds.has(Order::Less)) mirrored.add(Order::Greater);
    if (holds.has(Order::Greater)) mirrored.add(Order::Less);
    return {domain, mirrored};
  }

  /// The result for operands that are in one of the `possible` orders, if all of those give the same.
  std::optional<bool> decide(Orders possible) const {
    if (!possible.has_any(holds)) return false;
    return (possible - holds).empty() ? std::optional(true) : std::nullopt;
  }

  friend bool operator==(const Comparison&, const Comparison&) = default;
};

inline std::optional<Comparison> comparison_of(Op op) {
  using enum Order;
  using enum Domain;
  switch (op) {
    case Op::LogicalEqual:
    case Op::IEqual: return Comparison{Unsigned, {Equal}};
    case Op::LogicalNotEqual:
    case Op::INotEqual: return Comparison{Unsigned, {Less, Greater}};
    case Op::ULessThan: return Comparison{Unsigned, {Less}};
    case Op::ULessThanEqual: return Comparison{Unsigned, {Less, Equal}};
    case Op::UGreaterThan: return Comparison{Unsigned, {Greater}};
    case Op::UGreaterThanEqual: return Comparison{Unsigned, {Greater, Equal}};
    case Op::SLessThan: return Comparison{Signed, {Less}};
    case Op::SLessThanEqual: return Comparison{Signed, {Less, Equal}};
    case Op::SGreaterThan: return Comparison{Signed, {Greater}};
    case Op::SGreaterThanEqual: return Comparison{Signed, {Greater, Equal}};
    case Op::FOrdEqual: return Comparison{Float, {Equal}};
    case Op::FOrdNotEqual: return Comparison{Float, {Less, Greater}};
    case Op::FOrdLessThan: return Comparison{Float, {Less}};
    case Op::FOrdLessThanEqual: return Comparison{Float, {Less, Equal}};
    case Op::FOrdGreaterThan: return Comparison{Float, {Greater}};
    case Op::FOrdGreaterThanEqual: return Comparison{Float, {Greater, Equal}};
    case Op::FUnordEqual: return Comparison{Float, {Equal, Unordered}};
    case Op::FUnordNotEqual: return Comparison{Float, {Less, Greater, Unordered}};
    case Op::FUnordLessThan: return Comparison{Float, {Less, Unordered}};
    case Op::FUnordLessThanEqual: return Comparison{Float, {Less, Equal, Unordered}};
    case Op::FUnordGreaterThan: return Comparison{Float, {Greater, Unordered}};
    case Op::FUnordGreaterThanEqual: return Comparison{Float, {Greater, Equal, Unordered}};
    default: return std::nullopt;
  }
}

}  // namespace hone
