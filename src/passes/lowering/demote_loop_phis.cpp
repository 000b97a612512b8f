// Keeps the state of a large loop with several continues in variables.
//
//   loop { x = phi(a, y);  if (c) continue;  ...  continue: y = phi(x, b) }
//     =>   v = a;  loop { x = v;  if (c) continue;  ...  v = b; }
//
// Mesa has no continue constructs. It runs that code at the top of the loop, under a flag that is false in the first
// trip, and can take the flag out again only if there is one way to continue. A phi of the header is assigned in that
// code, so its old and its new value are then both carried around the loop. A variable is carried once.
//
// The variable is read only in the header, and every way there sets it as the phis would have.
#include "ir/speculation.h"
#include "passes/lowering/storage.h"
#include "passes/passes.h"

namespace hone {
namespace {

// Below this, twice the registers are still to be had.
constexpr unsigned min_demoted_scalars = 48;

class LoopPhiDemoter {
 public:
  LoopPhiDemoter(Function& function, const Block* loop)
      : function_(function),
        module_(function.module()),
        loop_(loop),
        target_(loop->continue_target),
        storage_(function) {}

  void run() {
    const auto closes_loop = [&](Edge edge) { return is_back_edge(edge.block, loop_); };
    const Edge* const back_edge = std::ranges::find_if(loop_->predecessors, closes_loop);
    if (back_edge == loop_->predecessors.end()) return;
    back_position_ = static_cast<uint32_t>(back_edge - loop_->predecessors.begin());

    Vector<Value> phis(function_.arena());
    unsigned scalars = 0;
    for (const Value phi : function_.phis(loop_)) {
      if (!storage_.can_hold(phi) || !is_known_on_continuing(module_.operand(phi, back_position_))) continue;
      phis.push_back(phi);
      scalars += scalar_count(module_, module_.type(phi));
    }
    if (scalars < min_demoted_scalars) return;
    const Value body = function_.body(loop_);
    for (const Value phi : phis) demote(phi, body);
  }

 private:
  bool is_continue_phi(Value value) const { return module_.op(value) == Op::Phi && module_.block(value) == target_; }

  bool is_known_on_continuing(Value value) const {
    return is_continue_phi(value) || !module_.block(value) || module_.block(value)->index < target_->index;
  }

  void demote(Value phi, Value body) {
    const Value variable = storage_.add_variable_for(phi);
    const auto store_in = [&](const Block* block, Value value) {
      if (module_.op(value) != Op::Undef) storage_.store(storage_.end_of(block), variable, value);
    };
    for (uint32_t i = 0; i < loop_->predecessors.size(); ++i) {
      if (i != back_position_) store_in(loop_->predecessor(i), module_.operand(phi, i));
    }
    const Value next = module_.operand(phi, back_position_);
    // After a conditional continue that was not taken, the variable holds what that one would have passed on.
    bool is_intact = true;
    for (const Edge edge : target_->predecessors) is_intact &= edge.block->successors.size() == 1;
    for (uint32_t i = 0; i < target_->predecessors.size(); ++i) {
      const Value value = is_continue_phi(next) ? module_.operand(next, i) : next;
      if (value != phi || !is_intact) store_in(target_->predecessor(i), value);
    }
    function_.replace(phi, storage_.load(body, variable, phi));
    note_fired(module_, Transformation::DemoteLoopPhis);
  }

  Function& function_;
  Module& module_;
  const Block* loop_;
  const Block* target_;
  Storage storage_;
  uint32_t back_position_ = 0;
};

}  // namespace

void demote_loop_phis(Function& function) {
  if (!function.module().has(Feature::Structured)) return;
  for (const Block* block : function.blocks()) {
    const Block* const target = block->continue_target;
    if (!target || target == block || target->is_loop() || target->predecessors.size() < 2) continue;
    // The header has to read its variables before it sets them.
    if (std::ranges::count(block->successors, target, &Edge::block) == 0) LoopPhiDemoter(function, block).run();
  }
}

}  // namespace hone
