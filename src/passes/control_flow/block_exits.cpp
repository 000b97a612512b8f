//   B: x = ...; if (c) { use(x) }  use(x)    =>    B: x = ...; if (c) { y = phi(x); use(y) }  use(phi(x, y))
//
// Each use lies under one child of B in the dominator tree. A phi there stands in for the value, and its operands are
// uses like any other. Only values that are used get phis.
#include "passes/control_flow/block_exits.h"

#include "ir/builder.h"
#include "ir/effects.h"
#include "passes/debug/debug_values.h"

namespace hone {
namespace {

class EdgeRouter {
 public:
  EdgeRouter(Function& function, const Dominance& dominance, const Vector<bool>& is_chosen)
      : function_(function),
        module_(function.module()),
        dominance_(dominance),
        is_chosen_(is_chosen),
        children_(function.arena()),
        stand_ins_(function.arena(), 0),
        phis_(function.arena()) {
    for (const Block* block : dominance.preorder().subspan(1)) {
      const Block* const parent = dominance.parent(block);
      if (is_chosen[parent->index]) children_.push_back(child_key(parent, block));
    }
    std::ranges::sort(children_);
  }

  Vector<Value> run() {
    Vector<bool> is_below_chosen(function_.arena(), function_.blocks().size());
    for (const Block* block : function_.blocks()) {
      // Only what a chosen block dominates can use its values, but a phi uses them in a predecessor.
      const Block* const parent = dominance_.parent(block);
      is_below_chosen[block->index] = parent && (is_chosen_[parent->index] || is_below_chosen[parent->index]);
      const auto users = is_below_chosen[block->index] ? function_.instructions(block) : function_.phis(block);
      for (const Value value : users) route_operands(value, block);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
    for (uint32_t i = 0; i < phis_.size(); ++i) route_operands(phis_[i], module_.block(phis_[i]));
    return std::move(phis_);
  }

 private:
  struct StandIn {
    Value phi;
    Value original;

    explicit operator bool() const { return bool(phi); }
  };

  uint64_t child_key(const Block* parent, const Block* block) const {
    return uint64_t{parent->index} << 32 | dominance_.rank(block);
  }

  Block* child_above(const Block* parent, const Block* place) const {
    return dominance_
        .preorder()[static_cast<uint32_t>(std::ranges::upper_bound(children_, child_key(parent, place))[-1])];
  }

  bool must_route(Value value, const Block* place) const {
    const Block* const home = module_.block(value);
    return home && is_chosen_[home->index] && home != place;
  }

  void route_operands(Value user, const Block* block) {
    const Inst& inst = module_[user];
    const std::span<const Value> operands = module_.operands(inst);
    for (size_t i = 0; i < operands.size(); ++i) {
      const Block* const place = inst.op == Op::Phi ? block->predecessor(i) : block;
      Value value = operands[i];
      if (!must_route(value, place)) continue;
      if (is_debug(inst.op)) return lose_value(function_, user);
      while (must_route(value, place)) value = stand_in(value, child_above(module_.block(value), place));
      function_.set_operand(user, i, value);
    }
  }

  Value stand_in(Value value, Block* block) {
    StandIn& known = stand_ins_.find(mix_hash(mix_hash(0, value.index), block->index), [&](const StandIn& candidate) {
      return candidate.original == value && module_.block(candidate.phi) == block;
    });
    if (!known) {
      known = {add_phi(function_, block, module_.type(value), value), value};
      function_.set_flags(known.phi, module_[value].flags & Flags{Flag::NonUniform, Flag::RelaxedPrecision});
      phis_.push_back(known.phi);
    }
    return known.phi;
  }

  Function& function_;
  Module& module_;
  const Dominance& dominance_;
  const Vector<bool>& is_chosen_;
  Vector<uint64_t> children_;  // of the chosen blocks, by parent and then by rank
  HashTable<StandIn> stand_ins_;
  Vector<Value> phis_;
};

}  // namespace

Vector<Value> route_values_through_edges(Function& function, const Dominance& dominance,
                                         const Vector<bool>& is_chosen) {
  return EdgeRouter(function, dominance, is_chosen).run();
}

}  // namespace hone
