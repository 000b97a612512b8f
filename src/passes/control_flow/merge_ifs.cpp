// Brings switches and ifs into the form in which the other passes know them.
//
//   switch (x) { case 1: default: a }      =>    switch (x) { default: a }    and so, if nothing breaks, a
//   switch (x) { case 1: a; default: b }   =>    if (x == 1) a else b
//   if (!c) a else b                       =>    if (c) b else a
//
// Each invocation takes the same blocks as before, and the merges stay. Two ifs on one condition are joined by
// threading the second: see thread_branches.cpp.
#include "analysis/cache.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/flow_editor.h"
#include "passes/control_flow/branches.h"
#include "passes/control_flow/conditions.h"
#include "passes/debug/assignments.h"

namespace hone {
namespace {

class SwitchSimplifier {
 public:
  explicit SwitchSimplifier(Function& function)
      : function_(function), module_(function.module()), constructs_(constructs(function)), editor_(function) {}

  void run() {
    for (Block* block : function_.blocks()) {
      if (!is_switch(function_, block) || cases(block).empty()) continue;
      remove_cases_like_default(block);
      if (block->successors.size() == 1) {
        editor_.fold_branch(block, block->successor(0));
      } else if (can_become_if(block)) {
        make_if(block);
      }
    }
    editor_.finish();
  }

 private:
  std::span<const Word> cases(const Block* block) const { return module_[function_.terminator(block)].literals(); }
  size_t stride(const Block* block) const { return switch_case_words(module_, function_.terminator(block)); }

  /// The edge by which a successor comes to the first block that does anything.
  Edge arrival(const Block* block, uint32_t position) const {
    const Edge edge = block->successors[position];
    return !edge.block->is_exit() && only_passes_on(function_, edge.block) ? edge.block->successors[0] : edge;
  }

  bool arrive_alike(Edge a, Edge b) const {
    if (a.block != b.block) return false;
    for (const Value phi : function_.phis(a.block)) {
      if (module_.operand(phi, a.position) != module_.operand(phi, b.position)) return false;
    }
    return true;
  }

  void remove_cases_like_default(Block* block) {
    const Edge by_default = arrival(block, 0);
    Vector<bool> is_like_default(function_.arena(), block->successors.size());
    is_like_default[0] = true;
    // The order of the cases that fall through to one another must stay as it is.
    if (by_default.block->is_exit() || !module_.has(Feature::Structured)) {
      for (uint32_t i = 1; i < is_like_default.size(); ++i)
        is_like_default[i] = arrive_alike(arrival(block, i), by_default);
    }
    const std::span<const Word> words = cases(block);
    for (size_t i = stride(block) - 1; i < words.size(); i += stride(block)) {
      if (!is_like_default[words[i]]) continue;
      if (module_.debug_import) lose_assignments_of_cases(block, is_like_default);
      editor_.remove_cases(block, is_like_default);
      return note_fired(module_, Transformation::MergeIfs);
    }
  }

  void lose_assignments_of_cases(const Block* block, const Vector<bool>& is_merged) {
    const Block* const join = arrival(block, 0).block;
    const Value position = function_.body(join);
    for (uint32_t i = 0; i < is_merged.size(); ++i) {
      if (is_merged[i] && block->successor(i) != join) lose_assignments_at(function_, block->successor(i), position);
    }
  }

  /// An if has no fall-through, and cannot be left from a construct inside it.
  bool can_become_if(Block* block) const {
    const Type type = module_.type(module_.operand(function_.terminator(block), 0));
    if (cases(block).size() != stride(block) || module_[type].has(Flag::StorageOnly)) return false;
    if (!module_.has(Feature::Structured)) return true;
    for (const Edge out : block->successors) {
      const auto falls_through = [&](Edge in) { return in.block != block && !is_back_edge(in.block, out.block); };
      if (!out.block->is_exit() && std::ranges::any_of(out.block->predecessors, falls_through)) return false;
    }
    const auto is_plain_way_out = [&](Edge edge) {
      return is_back_edge(edge.block, block->merge) || constructs_.at_end(edge.block).construct == block;
    };
    return block->is_header() && (!block->merge || std::ranges::all_of(block->merge->predecessors, is_plain_way_out));
  }

  void make_if(Block* block) {
    const Value branch = function_.terminator(block);
    const Value selector = module_.operand(branch, 0);
    const uint64_t high = stride(block) > 2 ? cases(block)[1] : 0;
    const Value label = scalar_constant(module_, module_.type(selector), high << 32 | cases(block)[0]);
    if (!label) return;
    const Value matches = Builder::before(function_, branch).emit(Op::IEqual, bool_type(module_), {selector, label});
    editor_.set_condition(block, matches);
    editor_.swap_targets(block);
    note_fired(module_, Transformation::MergeIfs);
  }

  Function& function_;
  Module& module_;
  const Constructs& constructs_;
  FlowEditor editor_;
};

}  // namespace

void simplify_switches(Function& function) {
  const auto has_cases = [&](const Block* block) {
    return is_switch(function, block) && !function.module()[function.terminator(block)].literals().empty();
  };
  if (std::ranges::any_of(function.blocks(), has_cases)) SwitchSimplifier(function).run();
}

void drop_branch_negations(Function& function) {
  Module& module = function.module();
  FlowEditor editor(function);
  for (Block* block : function.blocks()) {
    const Value condition = branch_condition(function, block);
    if (module.op(condition) != Op::LogicalNot) continue;
    function.set_operand(function.terminator(block), 0, module.operand(condition, 0));
    editor.swap_targets(block);
    note_fired(module, Transformation::MergeIfs);
  }
  editor.finish();
}

}  // namespace hone
