// Removes blocks that only pass control on.
//
//   a; goto B;  B: b;            =>    a; b;              where nothing else goes to B
//   if (c) { a } else {}         =>    if (c) { a }
//
// The same invocations run the same instructions as before. Merge blocks, where they reconverge, always stay.
#include "analysis/cache.h"
#include "ir/flow_editor.h"
#include "passes/control_flow/conditions.h"
#include "passes/debug/assignments.h"
#include "passes/passes.h"

namespace hone {
namespace {

bool can_absorb_successor(const Function& function, const Constructs& nesting, Block* block) {
  const Module& module = function.module();
  if (module.op(function.terminator(block)) != Op::Branch) return false;
  // This hint is about the branch that follows it.
  if (module.op(module[function.terminator(block)].previous()) == Op::LoopControlINTEL) return false;
  const Block* const next = block->successor(0);
  if (next->predecessors.size() != 1 || next->merge_of || next->is_loop()) return false;
  // The block would become the continue target, which has no other role and lies in no construct but its loop.
  if (next->continue_of)
    return !block->is_header() && !block->is_exit() && nesting[block].construct == next->continue_of;
  if (!block->is_loop()) return true;
  const Op branch = module.op(function.terminator(next));
  return !next->is_header() && (branch == Op::Branch || branch == Op::BranchConditional);
}

bool is_empty_arm(const Function& function, const Block* block) {
  if (block->is_exit() || !only_passes_on(function, block)) return false;
  const Module& module = function.module();
  const Block* const header = block->predecessor(0);
  const Block* const merge = block->successor(0);
  if (header->header != Header::Selection || header->merge != merge) return false;
  if (module.op(function.terminator(header)) != Op::BranchConditional || header->successors.size() != 2) return false;
  // With both edges going straight there, a phi could not tell them apart.
  return header->if_true() != merge && header->if_false() != merge;
}

}  // namespace

void merge_blocks(Function& function, Transformations permitted) {
  if (function.blocks().size() == 1) return;
  const Constructs& nesting = constructs(function);
  FlowEditor editor(function);
  for (Block* block : function.blocks()) {
    const bool is_gone = block->predecessors.empty() && block != function.entry();
    if (is_gone) continue;
    while (permitted.has(Transformation::MergeBlocks) && can_absorb_successor(function, nesting, block)) {
      editor.absorb_successor(block);
      note_fired(function.module(), Transformation::MergeBlocks);
    }
    if (permitted.has(Transformation::BypassEmptyBlocks) && is_empty_arm(function, block)) {
      if (function.module().debug_import) lose_assignments_at(function, block, function.body(block->successor(0)));
      editor.bypass(block);
      note_fired(function.module(), Transformation::BypassEmptyBlocks);
    }
  }
  editor.finish();
}

}  // namespace hone
