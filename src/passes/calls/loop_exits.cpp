// A new edge into a loop's merge can skip a definition that used to dominate it:
//
//   loop { if (c) <new edge>; x = ...; if (d) break; }  use(x)
//
// With `use(phi(x))` there instead, the new edge only has to give that phi an operand.
#include "passes/calls/loop_exits.h"

#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/debug/debug_values.h"

namespace hone {
namespace {

class Router {
 public:
  Router(Function& function, const Constructs& constructs, const Vector<bool>& is_chosen)
      : function_(function),
        module_(function.module()),
        constructs_(constructs),
        is_chosen_(is_chosen),
        exit_phi_(module_),
        users_(function.arena()) {}

  bool run() {
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) users_.push_back(value);
    }
    while (!users_.empty()) {
      if (!route_operands(users_.pop_back())) return false;
    }
    return true;
  }

 private:
  /// The innermost chosen loop that `value` has to leave to reach `place`, if any.
  Block* loop_left(Value value, const Block* place) const {
    Block* const home = module_.block(value);
    Block* loop = home ? constructs_.loop_around(home) : nullptr;
    while (loop && !is_chosen_[loop->index]) loop = constructs_[loop].loop;
    return loop && is_past(loop, place) ? loop : nullptr;
  }

  bool route_operands(Value user) {
    const Inst& inst = module_[user];
    const Block* const block = module_.block(user);
    for (size_t i = 0; i < inst.ids().size(); ++i) {
      const Block* const place = inst.op == Op::Phi ? block->predecessor(i) : block;
      Value value = module_.operand(user, i);
      if (!loop_left(value, place)) continue;
      if (is_debug(inst.op)) {
        lose_value(function_, user);
        return true;
      }
      if (can_phi(module_, module_.type(value))) {
        while (Block* const loop = loop_left(value, place)) value = exit_phi(value, loop->merge);
      } else if (inst.op != Op::Phi && can_make_again(module_, value)) {
        value = Builder::before(function_, user).clone(value);
        users_.push_back(value);
      } else {
        return false;
      }
      function_.set_operand(user, i, value);
    }
    return true;
  }

  Value exit_phi(Value value, Block* merge) {
    if (const Value known = exit_phi_[value]) return known;
    const Value phi = add_phi(function_, merge, module_.type(value), value);
    function_.set_flags(phi, module_[value].flags & Flags{Flag::NonUniform, Flag::RelaxedPrecision});
    for (uint32_t i = 0; i < merge->predecessors.size(); ++i) {
      if (is_back_edge(merge->predecessor(i), merge)) function_.set_operand(phi, i, phi);
    }
    exit_phi_.set(value, phi);
    return phi;
  }

  Function& function_;
  Module& module_;
  const Constructs& constructs_;
  const Vector<bool>& is_chosen_;
  ValueMap<Value> exit_phi_;
  Vector<Value> users_;
};

}  // namespace

bool route_values_through_merges(Function& function, const Constructs& constructs, const Vector<bool>& is_chosen) {
  return Router(function, constructs, is_chosen).run();
}

}  // namespace hone
