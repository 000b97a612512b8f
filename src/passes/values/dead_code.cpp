// The backward walk: removes every instruction and construct that no effect depends on.
//
//   a = x * y;  if (c) { b = a + 1; }  out = x;      =>      out = x;
//
// Nothing is live until shown to be, so cycles of phis go too. Uses come before definitions in this direction, and
// one walk marks nearly everything. What is marked after the walk has passed it, by a loop's phi or by a construct
// that turned out to be live, goes on a worklist.
//
// A construct is live when its header's branch is. That follows from anything live inside it, and makes every way
// out of it live in turn. A store to a local is live only if something reads the local.
#include "analysis/cache.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/flow_editor.h"
#include "ir/types.h"
#include "ir/users.h"
#include "passes/debug/assignments.h"
#include "passes/debug/declarations.h"
#include "passes/debug/salvage.h"
#include "passes/passes.h"

namespace hone {
namespace {

class DeadCodeRemover {
 public:
  explicit DeadCodeRemover(Function& function)
      : function_(function),
        module_(function.module()),
        constructs_(constructs(function)),
        marks_(module_),
        passed_(module_.arena()),
        late_(module_.arena()),
        debug_(module_.arena()),
        blocks_(module_.arena(), function.blocks().size()),
        stores_(module_) {}

  Progress run() {
    for (const Block* block : reversed(function_.blocks())) visit(block);
    while (!late_.empty()) {
      const Value value = late_.pop_back();
      const Block* const block = module_.block(value);
      mark_needs(value, module_[value], block);
      mark_block(block);
      if (block->is_header() && module_[value].next() == block->label) mark_ways_out(block);
    }
    if (!debug_.empty()) describe_dead_locals();
    return remove_dead();
  }

 private:
  enum Mark : uint8_t {
    Passed = 1,  // not live yet when the walk came by
    Live,
  };

  struct BlockState {
    bool is_live = false;
    bool has_live_phi = false;
  };

  bool is_live(Value value) const { return marks_.has(value, Live); }
  bool is_dead(Value value) const { return marks_.has(value, Passed); }

  void visit(const Block* block) {
    const Value branch = function_.terminator(block);
    bool has_live_code = is_live(branch) || must_keep_branch(block);
    if (has_live_code) {
      marks_.set(branch, Live);
      mark_needs(branch, module_[branch], block);
      if (block->is_header()) mark_ways_out(block);
    } else {
      pass(branch);
    }
    for (const Value value : InstRange<false>(module_, module_[branch].previous(), block->label)) {
      const Inst& inst = module_[value];
      if (!is_live(value) && !take_as_root(value, inst)) continue;
      mark_needs(value, inst, block);
      has_live_code = true;
    }
    if (has_live_code) mark_block(block);
  }

  void pass(Value value) {
    marks_.set(value, Passed);
    passed_.push_back(value);
  }

  /// Marks an instruction that is live without a use, and sets any other aside. Returns which it is.
  HONE_ALWAYS_INLINE bool take_as_root(Value value, const Inst& inst) {
    if (is_debug(inst.op)) {
      debug_.push_back(value);
      return false;
    }
    const bool is_root = !is_removable_if_unused(inst) && has_effect(value, inst);
    is_root ? marks_.set(value, Live) : pass(value);
    return is_root;
  }

  bool has_effect(Value value, const Inst& inst) {
    if (inst.op == Op::FunctionCall) return effect(module_, inst) == Effect::Unknown;
    if (inst.op != Op::Store || inst.has(Flag::Volatile)) return true;

    const Value variable = root_pointer(module_, module_.operand(value, 0));
    if (module_.op(variable) != Op::Variable || !module_.block(variable) || is_live(variable)) return true;
    stores_.add(variable, value);
    return false;
  }

  bool must_keep_branch(const Block* block) const {
    if (block->successors.empty() || !module_.has(Feature::Structured)) return true;
    if (block->is_header()) return block->is_loop() && !block->merge;
    // A branch that leaves no construct is not found from the construct that it leaves.
    const auto leaves = [&](Edge edge) { return is_back_edge(block, edge.block) || edge.block->is_exit(); };
    return module_.op(function_.terminator(block)) != Op::Branch && std::ranges::none_of(block->successors, leaves);
  }

  HONE_ALWAYS_INLINE void mark(Value value) {
    const bool is_late = is_dead(value);
    marks_.set(value, Live);
    if (is_late) late_.push_back(value);
  }

  HONE_NEVER_INLINE void mark_edges_into(const Block* block) {
    if (!block) return;
    for (const Edge edge : block->predecessors) mark(function_.terminator(edge.block));
  }

  HONE_ALWAYS_INLINE void mark_needs(Value value, const Inst& inst, const Block* block) {
    module_.for_each_operand_or_none(inst, [&](Value operand) { mark(operand); });
    if (inst.op == Op::Phi) {
      // Once is enough for all the phis of a block.
      if (!std::exchange(blocks_[block->index].has_live_phi, true)) mark_edges_into(block);
    } else if (inst.op == Op::Variable) {
      for (const Value store : stores_[value]) mark(store);
    }
  }

  void mark_block(const Block* block) {
    if (std::exchange(blocks_[block->index].is_live, true)) return;
    if (block->is_loop()) mark(function_.terminator(block));
    if (const Block* const around = constructs_[block].construct) mark(function_.terminator(around));
  }

  void mark_ways_out(const Block* header) {
    mark_edges_into(header->merge);
    mark_edges_into(header->continue_target);
    if (header->is_loop()) mark_edges_into(header);
  }

  void describe_dead_locals() {
    Vector<Value> stores(module_.arena());
    for (const Value variable : function_.variables()) {
      if (!is_dead(variable)) continue;
      for (const Value store : stores_[variable]) stores.push_back(store);
    }
    if (stores.empty() || !can_describe_values(module_)) return;
    Declarations declarations(module_);
    for (const Value value : debug_) declarations.add(value);
    declarations.describe_writes(stores);
    debug_.append(declarations.made());
  }

  /// The headers come last first.
  void repair_debug(std::span<Block* const> dead_headers) {
    uint32_t done = 0;  // the end of the last construct, which holds those that are nested in it
    for (const Block* header : reversed(dead_headers)) {
      if (header->index < done) continue;
      done = header->merge->index;
      for (uint32_t index = header->index + 1; index < done; ++index)
        lose_assignments_at(function_, function_.blocks()[index], function_.terminator(header));
    }
    auto salvager = salvager_of_erased(function_);
    for (const Value value : debug_) salvager.repair(value);
  }

  /// Plain accesses never keep a local from being promoted.
  bool may_hold_back_local(const Inst& inst) const {
    if (inst.op == Op::Load || inst.op == Op::Store || !function_.has_variables()) return false;
    const auto is_local = [&](Value operand) {
      return is_pointer_to(module_, module_.type(operand), spv::StorageClass::Function);
    };
    const auto is_fixed = [&](Value index) { return is_constant(module_.op(index)); };
    return std::ranges::any_of(inst.ids(), is_local) &&
           !(is_access_chain(inst.op) && std::ranges::all_of(inst.ids().subspan(1), is_fixed));
  }

  Progress remove_dead() {
    Progress progress;
    Vector<Block*> dead_headers(module_.arena());
    for (const Value value : passed_) {
      if (is_live(value)) continue;
      if (!is_terminator(module_.op(value))) {
        progress.may_free_locals |= may_hold_back_local(module_[value]);
        function_.erase(value);
        note_fired(module_, Transformation::DeadCode);
      } else if (Block* const block = module_.block(value); block->merge) {
        dead_headers.push_back(block);
      }
    }
    if (!debug_.empty()) repair_debug(dead_headers);
    FlowEditor editor(function_);
    for (Block* header : dead_headers) editor.remove_construct(header);
    editor.finish();
    function_.free_erased();
    return progress;
  }

  Function& function_;
  Module& module_;
  const Constructs& constructs_;
  ValueMarks<Mark, Live> marks_;
  Vector<Value> passed_;
  Vector<Value> late_;
  Vector<Value> debug_;
  Vector<BlockState> blocks_;
  Users stores_;  // of each local
};

}  // namespace

Progress remove_dead_code(Function& function) { return DeadCodeRemover(function).run(); }

}  // namespace hone
