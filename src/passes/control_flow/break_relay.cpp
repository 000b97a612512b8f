// No break can leave the loop that holds one trip, and the loop around all trips as well. So it goes in two steps:
//
//   loop once { ... break; ... continue; }    =>    loop once { ... goto end; ... goto end; }  end: if (broke) break;
//
// Invocations that break meet the others at `end` only to part again, and nothing runs there that could tell.
#include "ir/builder.h"
#include "ir/constants.h"
#include "passes/control_flow/trip_copier.h"

namespace hone {

bool TripCopier::is_left_in_scope(Value copy) const {
  const Block* const block = module_.block(copy);
  return relay_ && block && block != relay_ && block->index > scope_->index && block->index < first_after_relay_;
}

/// The copy of the continue target has its phis and nothing else yet. It becomes the relay, and a new block takes over.
void TripCopier::relay_breaks(Original& target) {
  Block* const merge = plan_->loop.header->merge;
  if (merge->predecessors.size() == breaks_before_scope_) return;
  relay_ = std::exchange(target.copy, editor_.add_block());
  first_after_relay_ = target.copy->index;

  const auto phi_like = [&](Value model, Value operand) {
    const Value phi = add_phi(function_, relay_, module_.type(model), operand);
    function_.set_flags(phi, module_[model].flags & Flags{Flag::NonUniform, Flag::RelaxedPrecision});
    return phi;
  };
  for (const Value value : leaving_scope_) {
    if (const Value copy = in_copy(value); is_left_in_scope(copy)) copies_.set(value, phi_like(copy, copy));
  }
  const Type truth = bool_type(module_);
  const Value broke = add_phi(function_, relay_, truth, scalar_constant(module_, truth, 0));
  Vector<Value> results(function_.arena());  // one for each phi of the merge
  for (const Value phi : function_.phis(merge)) results.push_back(phi_like(phi, undef(module_, module_.type(phi))));

  Vector<Value> undefined(function_.arena());
  for (const Value phi : function_.phis(relay_)) undefined.push_back(undef(module_, module_.type(phi)));
  Vector<Value> given(function_.arena());
  while (merge->predecessors.size() > breaks_before_scope_) {
    const uint32_t position = merge->predecessors.size() - 1;
    const uint32_t arrival = relay_->predecessors.size();
    given.clear();
    for (const Value phi : function_.phis(merge)) given.push_back(module_.operand(phi, position));

    // No two edges may join the same blocks.
    const Block* const from = merge->predecessor(position);
    if (from->if_true() == relay_ || from->if_false() == relay_) {
      Block* const detour = editor_.add_block();
      function_.append(detour, module_.create(Op::Branch, {}));
      editor_.divert(merge, position, detour, {});
      editor_.add_edge(detour, relay_);
    } else {
      editor_.divert(merge, position, relay_, undefined);
    }
    function_.set_operand(broke, arrival, scalar_constant(module_, truth, 1));
    for (uint32_t i = 0; i < results.size(); ++i) function_.set_operand(results[i], arrival, given[i]);
  }

  function_.append(relay_, module_.create(Op::BranchConditional, {}, {broke}));
  const uint32_t position = editor_.add_edge(relay_, merge);
  editor_.add_edge(relay_, target.copy);
  const Value* result = results.begin();
  for (const Value phi : function_.phis(merge)) function_.set_operand(phi, position, *result++);
}

}  // namespace hone
