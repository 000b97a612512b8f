// The simple way out of SSA: a variable for each phi.
//
//   if (c) {} else {}  r = phi(a, b)      =>      if (c) v = a; else v = b;  r = v
//
// The variable is read once, where the phi stood, and the result is a value like any other. So no store can come too
// early, and neither a swap nor a critical edge needs care.
//
// A store rises from a block to its predecessors if they all lead nowhere else. It stops at the value's definition, at
// the phi's own block and at the top of a loop. The blocks that it passes thus form a tree, of any depth, in which
// none is met twice.
#include "passes/lowering/storage.h"
#include "passes/passes.h"

namespace hone {
namespace {

// Every phi can have a store in every leaf of a tree. Once this is spent, stores stay as low as they are.
constexpr uint64_t base_rise_budget = 65536;
constexpr uint64_t rise_budget_per_instruction = 4;

class PhiLowerer {
 public:
  explicit PhiLowerer(Function& function)
      : function_(function),
        module_(function.module()),
        storage_(function),
        is_funnel_(function.arena(), function.blocks().size()),
        pending_(function.arena()),
        budget_(base_rise_budget + rise_budget_per_instruction * function.size()) {}

  void run() {
    for (const Block* block : function_.blocks().subspan(1)) {
      is_funnel_[block->index] = std::ranges::all_of(block->predecessors, [&](Edge edge) {
        return edge.block->successors.size() == 1 && !is_back_edge(edge.block, block);
      });
    }
    for (const Block* block : function_.blocks()) {
      if (function_.has_phis(block)) lower(block);
    }
  }

 private:
  void lower(const Block* block) {
    Vector<Value> phis(function_.arena());
    for (const Value phi : function_.phis(block)) {
      if (storage_.can_hold(phi)) phis.push_back(phi);
    }
    // A block can store for its own phis, and must have read them all by then.
    const Value body = function_.body(block);
    Vector<Value> variables(function_.arena());
    for (const Value phi : phis) {
      variables.push_back(storage_.add_variable_for(phi));
      function_.replace(phi, storage_.load(body, variables.back(), phi));
      note_fired(module_, Transformation::LowerPhis);
    }
    for (uint32_t i = 0; i < phis.size(); ++i) {
      for (uint32_t way = 0; way < block->predecessors.size(); ++way)
        place_stores(variables[i], module_.operand(phis[i], way), block->predecessor(way), block);
    }
  }

  void place_stores(Value variable, Value value, const Block* predecessor, const Block* phi_block) {
    if (module_.op(value) == Op::Undef) return;
    pending_.push_back(predecessor);
    while (!pending_.empty()) {
      const Block* const block = pending_.pop_back();
      const bool can_rise = is_funnel_[block->index] && block != phi_block && block != module_.block(value);
      if (can_rise && block->predecessors.size() <= budget_) {
        budget_ -= block->predecessors.size();
        for (const Edge edge : block->predecessors) pending_.push_back(edge.block);
      } else {
        storage_.store(storage_.end_of(block), variable, value);
      }
    }
  }

  Function& function_;
  Module& module_;
  Storage storage_;
  Vector<bool> is_funnel_;  // by block: it comes after each of its predecessors, whatever happens
  Vector<const Block*> pending_;
  uint64_t budget_;
};

}  // namespace

void lower_phis(Function& function) {
  if (function.blocks().size() > 1) PhiLowerer(function).run();
}

}  // namespace hone
