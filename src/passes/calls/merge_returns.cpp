// Gives a function one return, after all its constructs, so that its body can stand in for a call.
//
// Each return becomes a branch to an exit block, where a phi picks the result. That branch must be one that structured
// control flow allows, and the cheapest form that makes it so is taken:
//
//   in tail position    if (c) return a; rest; return b;   =>   if (c) {} else { rest; }  phi(a, b)
//   under ifs           the body goes in a switch without cases, and each return is a break
//   under a switch      the body goes in a loop of one trip, which a nested switch can leave too
//   inside loops        a return is a break; unless a return follows the loop, a gate there tests a flag
//
// The flag is a phi of constants, never a variable. In every form all invocations meet again at the exit.
#include "analysis/cache.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/flow_editor.h"
#include "passes/calls/loop_exits.h"
#include "passes/debug/assignments.h"
#include "passes/passes.h"

namespace hone {
namespace {

constexpr uint32_t max_returns = max_phi_predecessors / 2;  // leaves room for the edges that loops add
constexpr uint32_t max_tail_ifs = 16;                       // each nests in the one before, which a switch avoids

/// A block that returning invocations go to: the exit, the merge of an if, or the gate after a loop.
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
    if (const Vector<Block*> ifs = find_tail_ifs(); !ifs.empty()) {
      nest_in_tail_position(ifs);
    } else {
      break_out_of_scope();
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

  /// The ifs around the returns, if the merge of each can move to the end of the function. Otherwise none.
  Vector<Block*> find_tail_ifs() const {
    Vector<Block*> ifs(function_.arena());
    for (const Block* block : returns_) {
      const Nesting& nesting = constructs_[block];
      if (nesting.loop || nesting.switch_header) return Vector<Block*>(function_.arena());
      for (Block* header = nesting.construct; header && std::ranges::count(ifs, header) == 0;
           header = constructs_[header].construct) {
        ifs.push_back(header);
        const bool nests_too_deep = ifs.size() > std::min(max_tail_ifs, max_nesting_depth - constructs_.max_depth());
        if (nests_too_deep || !goes_on_from_one_arm(header)) return Vector<Block*>(function_.arena());
      }
    }
    if (std::ranges::any_of(function_.blocks(), [&](const Block* block) { return joins_arms(block); })) ifs.clear();
    std::ranges::sort(ifs, {}, &Block::index);
    return ifs;
  }

  /// Arms may meet before their merge. What follows then belongs to neither.
  bool joins_arms(const Block* block) const {
    const Nesting& nesting = constructs_[block];
    const auto is_forward = [&](Edge edge) { return !is_back_edge(edge.block, block); };
    return !block->is_exit() && !nesting.loop && !nesting.switch_header &&
           std::ranges::count_if(block->predecessors, is_forward) > 1;
  }

  /// What follows such an if can be seen as the rest of that arm.
  static bool goes_on_from_one_arm(const Block* header) {
    if (!header->merge) return true;
    const Block* const way_on = header->merge->predecessor(0);
    return header->merge->predecessors.size() == 1 && (way_on == header || way_on->successors.size() == 1);
  }

  // Each if comes to hold all that it dominates. Its new merge gathers the returns there, and passes them outward.
  void nest_in_tail_position(const Vector<Block*>& ifs) {
    const Dominance& tree = dominance(function_);
    Vector<Landing> merges(function_.arena());
    const auto landing_around = [&](const Block* block) {
      uint32_t at = merges.size() - 1;
      while (at != 0 && !tree.dominates(ifs[at], block)) --at;
      return merges[at];
    };
    for (Block* header : ifs) {
      const Landing merge = add_landing();
      if (!merges.empty()) go_to(landing_around(header), merge.block, merge.result);
      editor_.set_merge(header, merge.block);
      merges.push_back(merge);
    }
    for (Block* block : returns_) go_to(landing_around(block), block, returned_by(block));
  }

  void break_out_of_scope() {
    const bool needs_loop = leaves_a_switch();
    exit_ = add_landing();
    add_gates();
    for (Block* block : returns_) go_to(landing_for(block), block, returned_by(block));
    if (module_.has(Feature::Structured)) wrap_body(needs_loop);
  }

  Value returned_by(const Block* block) const {
    return has_result() ? module_.operand(function_.terminator(block), 0) : Value{};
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

  /// A new block that returns what arrives, until it is sent further.
  Landing add_landing() {
    Block* const block = editor_.add_block();
    const Value result = add_result_phi(block);
    const Value leave = result ? module_.create(Op::ReturnValue, {}, {result}) : module_.create(Op::Return, {});
    module_.set_location(leave, module_.location(function_.terminator(returns_.back())));
    function_.append(block, leave);
    return {block, result};
  }

  bool only_returns(const Block* block) const {
    Value first = function_.body(block);
    while (is_debug(module_.op(first))) first = module_[first].next();
    return is_return(module_.op(first));
  }

  // Where the loop is followed by a return at once, no flag is needed: an early return is a break with its own result.
  Landing reuse_return(Block* merge) {
    lose_assignments_in(function_, merge);
    const Value returned = returned_by(merge);
    const Value result = add_result_phi(merge);
    if (!result) return {merge};
    const bool differs_by_edge = module_.op(returned) == Op::Phi && module_.block(returned) == merge;
    for (uint32_t i = 0; i < merge->predecessors.size(); ++i) {
      function_.set_operand(result, i, differs_by_edge ? module_[returned].id(i) : returned);
    }
    function_.set_operand(function_.terminator(merge), 0, result);
    return {merge, result};
  }

  void add_gates() {
    if (loops_.empty()) return;
    gates_.resize(has_return_.size());
    Vector<const Block*> with_new_gate(function_.arena());
    for (Block* loop : loops_) {
      Landing& gate = gates_[loop->index];
      if (loop->merge && only_returns(loop->merge)) {
        gate = reuse_return(loop->merge);
        continue;
      }
      with_new_gate.push_back(loop);
      if (loop->merge) {
        gate.block = editor_.split_merge(loop->merge);
        gate.is_returning = add_phi(function_, gate.block, bool_type(module_), truth(false));
        gate.result = add_result_phi(gate.block);
      } else {
        gate = add_landing();
        editor_.set_merge(loop, gate.block);
      }
    }
    for (const Block* loop : with_new_gate) {
      const Landing& gate = gates_[loop->index];
      const Landing& next = landing_for(loop);
      if (gate.is_returning) {
        arrive(next, editor_.add_exit(gate.block, gate.is_returning, next.block), gate.result);
      } else {
        go_to(next, gate.block, gate.result);
      }
    }
  }

  void go_to(const Landing& landing, Block* from, Value result) {
    arrive(landing, editor_.jump(from, landing.block), result);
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
  const uint64_t epoch = function.epoch();
  const bool has_one_exit = returns.empty() || ReturnMerger(function, std::move(returns)).run();
  if (function.epoch() != epoch) note_fired(function.module(), Transformation::MergeReturn);
  return has_one_exit;
}

}  // namespace hone
