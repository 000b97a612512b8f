// Decides which branches a variant may fold.
//
// A variant cannot repair structure, as `FlowEditor` does. It only drops edges and whole headers. So a branch folds
// only if what is left is structured whichever others fold with it. Any other stays, with a constant condition.
#include "analysis/cache.h"
#include "ir/flow_editor.h"
#include "specialize/cut.h"

namespace hone::stencil {
namespace {

using Original = hone::Block;

/// A stub can be a dead end only outside continue constructs, in which every path must lead to the back edge.
bool is_rigid(Function& function) {
  if (!function.module().has(Feature::Structured)) return true;
  const Constructs& nesting = constructs(function);
  return std::ranges::any_of(function.blocks(), [&](const Original* block) {
    if (!block->is_header()) return false;
    const bool lacks_target = !block->merge || (block->is_loop() && !block->continue_target);
    return (lacks_target && nesting[block].in_any_continue) || (block->merge && is_back_edge(block, block->merge));
  });
}

bool leaves_construct(const Original* block) {
  return std::ranges::any_of(block->successors,
                             [&](Edge edge) { return edge.block->is_exit() || is_back_edge(block, edge.block); });
}

/// Whether anything but the plain end of an arm leads to the merge.
bool has_breaks(const Constructs& nesting, const Original* header) {
  return header->merge && std::ranges::any_of(header->merge->predecessors, [&](Edge edge) {
           const Original* const from = edge.block;
           if (from == header || is_back_edge(from, header->merge)) return false;
           if (from->is_header() || nesting[from].construct != header) return true;
           return !std::ranges::all_of(from->successors, [](Edge out) { return out.block->is_exit(); });
         });
}

Folding folding_of(Function& function, const Original* block) {
  const Constructs& nesting = constructs(function);
  const Op op = function.module().op(function.terminator(block));
  if (nesting[block].in_any_continue) return Folding::Never;
  if (block->is_loop()) return Folding::ToJump;
  if (op != Op::BranchConditional && op != Op::Switch) return Folding::Never;
  if (!block->is_header()) return leaves_construct(block) ? Folding::ToJump : Folding::Never;
  if (std::ranges::any_of(block->successors, [&](Edge edge) { return needs_edge_from(block, edge.block); }))
    return Folding::Never;
  if (!has_breaks(nesting, block)) return Folding::ToJump;
  return op == Op::Switch ? Folding::ToScope : Folding::Never;
}

}  // namespace

void plan_branches(Stencil& stencil, const Definitions& definitions, Module& module) {
  const auto index_of = [&](const Original* block) {
    return block ? stencil.nodes[definitions[module.source_id(block->label)]].block : 0;
  };
  for (Function* function : module.functions()) {
    if (!function->has_body() || is_rigid(*function)) continue;
    const NodeIndex declaration = definitions[module.source_id(function->declaration())];
    const Routine& routine = *std::ranges::lower_bound(stencil.routines, declaration, {}, &Routine::declaration);
    // The IR lacks the writer's stubs.
    for (BlockIndex index = routine.first_block; index < routine.end_block; ++index)
      stencil.blocks[index].is_rigid = false;

    for (const Original* original : function->blocks()) {
      Block& block = stencil.blocks[index_of(original)];
      block.header = original->header;
      block.construct = index_of(constructs(*function)[original].construct);
      block.folding = folding_of(*function, original);
      if (original->is_header()) {
        const std::span<const Use> named = stencil.uses(stencil.nodes[block.terminator - 1]);
        block.merge = stencil.block_of(named[0]);
        if (original->is_loop()) block.continue_target = stencil.block_of(named[1]);
      } else if (original->successors.size() > 1 && !leaves_construct(original)) {
        block.roots.push_back(block.terminator);  // no construct finds it among its ways out
      }
    }
  }
}

}  // namespace hone::stencil
