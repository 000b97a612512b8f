// Gives a function one return, after all its constructs, so that its body can stand in for a call.
//
// Each return becomes a branch to an exit block, where a phi picks the result. That branch must be one that structured
// control flow allows, and the cheapest form that makes it so is taken:
//
//   in tail position    if (c) return a; rest; return b;   =>   if (c) {} else { rest; }  phi(a, b)
//   under ifs           the body goes in a switch without cases, and each return is a break
//   under a switch      the body goes in a loop of one trip, which a nested switch can leave too
//   inside loops        a return breaks out with a flag, which a gate after each loop tests
//
// The flag is a phi of constants, never a variable. In every form all invocations meet again at the exit.
#include "analysis/cache.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/flow_editor.h"
#include "passes/calls/loop_exits.h"
#include "passes/passes.h"

namespace hone {
namespace {

constexpr uint32_t max_returns = max_phi_predecessors / 2;  // leaves room for the edges that loops add

/// A block that returning invocations go to: the exit, or the gate after a loop.
struct Landing {
  Block* block = nullptr;
  Value result{};
  Value is_returning{};  // none where all that arrive are
};

class ReturnMerger {
 public:
  ReturnMerger(Function& function, Vector<Block*> returns)
      : function_(function),
        module_(function.module()),
        constructs_(constructs(function)),
        returns_(std::move(returns)),
        type_(module_.type(function.declaration())),
        editor_(function),
        has_return_(function.arena(), function.blocks().size()),
        loops_(function.arena()),
        gates_(function.arena()) {}

  bool run() {
    if (returns_.size() == 1 && constructs_[returns_[0]].depth == 0) return is_well_typed(returns_[0]);
    if (!can_merge() || !prepare_loops()) return false;
    Block* const tail_if = find_tail_if();
    const bool needs_loop = leaves_a_switch();

    exit_ = add_exit();
    add_gates();
    for (Block* block : returns_) {
      const Value result = has_result() ? module_.operand(function_.terminator(block), 0) : Value{};
      const Landing& landing = landing_for(block);
      arrive(landing, editor_.jump(block, landing.block), result);
    }
    if (tail_if) {
      editor_.set_merge(tail_if, exit_.block);
    } else if (module_.has(Feature::Structured)) {
      wrap_body(needs_loop);
    }
    editor_.finish();
    return true;
  }

 private:
  bool has_result() const { return module_.op(type_) != Op::TypeVoid; }

  bool is_well_typed(const Block* block) const {
    const Inst& inst = module_[function_.terminator(block)];
    return has_result() ? inst.op == Op::ReturnValue && module_.type(inst.id(0)) == type_ : inst.op == Op::Return;
  }

  bool can_merge() const {
    if (returns_.size() > max_returns || constructs_.max_depth() >= max_nesting_depth) return false;
    if (has_result() && !can_phi(module_, type_)) return false;
    return std::ranges::all_of(
        returns_, [&](Block* block) { return is_well_typed(block) && !constructs_[block].in_any_continue; });
  }

  bool prepare_loops() {
    for (const Block* block : returns_) {
      for (Block* loop = constructs_[block].loop; loop && !has_return_[loop->index]; loop = constructs_[loop].loop) {
        has_return_[loop->index] = true;
        loops_.push_back(loop);
      }
    }
    return loops_.empty() || route_values_through_merges(function_, constructs_, has_return_);
  }

  /// The outermost if whose merge can simply move to the exit. Beyond two returns, a switch is no larger.
  Block* find_tail_if() const {
    const Nesting& first = constructs_[returns_.front()];
    const Nesting& last = constructs_[returns_.back()];
    if (returns_.size() > 2 || first.depth != 1 || first.loop || first.switch_header) return nullptr;
    if (last.depth != 0 && last.construct != first.construct) return nullptr;
    const Block* const merge = first.construct->merge;
    if (!merge) return first.construct;
    const Block* const way_on = merge->predecessor(0);
    const bool continues_one_arm =
        merge->predecessors.size() == 1 && (way_on == first.construct || way_on->successors.size() == 1);
    return continues_one_arm ? first.construct : nullptr;
  }

  bool leaves_a_switch() const {
    const auto is_under_switch = [&](const Block* block) {
      return !constructs_[block].loop && constructs_[block].switch_header;
    };
    return std::ranges::any_of(returns_, is_under_switch) || std::ranges::any_of(loops_, is_under_switch);
  }

  Value add_result_phi(Block* block) {
    if (!has_result()) return {};
    const Value phi = add_phi(function_, block, type_, block->predecessors.empty() ? Value{} : undef(module_, type_));
    function_.set_flags(phi, module_[function_.declaration()].flags & Flags{Flag::RelaxedPrecision});
    return phi;
  }

  Landing add_exit() {
    Block* const block = editor_.add_block();
    const Value result = add_result_phi(block);
    const Value leave = result ? module_.create(Op::ReturnValue, {}, {result}) : module_.create(Op::Return, {});
    module_.set_location(leave, module_.location(function_.terminator(returns_.back())));
    function_.append(block, leave);
    return {block, result};
  }

  void add_gates() {
    if (loops_.empty()) return;
    gates_.resize(has_return_.size());
    for (Block* loop : loops_) {
      Landing& gate = gates_[loop->index];
      if (loop->merge) {
        gate.block = editor_.split_merge(loop->merge);
        gate.is_returning = add_phi(function_, gate.block, bool_type(module_), truth(false));
      } else {
        gate.block = editor_.add_block();
        function_.append(gate.block, module_.create(Op::Unreachable, {}));
        editor_.set_merge(loop, gate.block);
      }
      gate.result = add_result_phi(gate.block);
    }
    for (const Block* loop : loops_) {
      const Landing& gate = gates_[loop->index];
      const Landing& next = landing_for(loop);
      const uint32_t position = gate.is_returning ? editor_.add_exit(gate.block, gate.is_returning, next.block)
                                                  : editor_.jump(gate.block, next.block);
      arrive(next, position, gate.result);
    }
  }

  const Landing& landing_for(const Block* block) const {
    const Block* const loop = constructs_[block].loop;
    return loop ? gates_[loop->index] : exit_;
  }

  void arrive(const Landing& landing, uint32_t position, Value result) {
    if (landing.result) function_.set_operand(landing.result, position, result);
    if (landing.is_returning) function_.set_operand(landing.is_returning, position, truth(true));
  }

  Value truth(bool value) { return scalar_constant(module_, bool_type(module_), value ? 1 : 0); }

  void wrap_body(bool in_loop) {
    Block* const entry = function_.entry();
    // A DebugFunctionDefinition belongs in the entry block.
    Value start = function_.body(entry);
    while (is_debug(module_.op(start))) start = module_[start].next();
    Block* const body = editor_.split_before(start);
    if (in_loop) {
      editor_.split_before(start);
      editor_.make_loop(body, exit_.block, nullptr);
    } else {
      editor_.make_switch_scope(entry, exit_.block);
    }
  }

  Function& function_;
  Module& module_;
  const Constructs& constructs_;  // of the function as it was, and asked only about its blocks
  Vector<Block*> returns_;
  Type type_;
  FlowEditor editor_;
  Vector<bool> has_return_;  // by the index of a loop header
  Vector<Block*> loops_;     // those that have one
  Vector<Landing> gates_;    // by the index of a loop header
  Landing exit_;
};

}  // namespace

bool merge_returns(Function& function) {
  Vector<Block*> returns(function.arena());
  for (Block* block : function.blocks()) {
    if (is_return(function.module().op(function.terminator(block)))) returns.push_back(block);
  }
  return returns.empty() || ReturnMerger(function, std::move(returns)).run();
}

}  // namespace hone
