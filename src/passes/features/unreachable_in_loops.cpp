// Leaves no OpUnreachable in a loop, where some drivers fail on it.
//
//   loop { if (c) { unreachable; } ... }    =>    loop { if (c) { return; } ... }
//
// The instruction never runs, so any other may take its place. A return adds no edge, and so disturbs neither phis nor
// dominance.
#include "analysis/cache.h"
#include "binary/unreachable_targets.h"
#include "ir/constants.h"
#include "passes/features/conversions.h"

namespace hone {
namespace {

void return_if_unreachable(Function& function, const Block* block) {
  Module& module = function.module();
  const Value terminator = function.terminator(block);
  if (module.op(terminator) != Op::Unreachable) return;
  const Type type = module.type(function.declaration());
  if (module.op(type) == Op::TypeVoid) {
    function.rewrite(terminator, Op::Return, {});
  } else {
    function.rewrite(terminator, Op::ReturnValue, {undef(module, type)});
  }
}

/// The blocks in loops that a return may stand in.
Vector<const Block*> blocks_in_loop_bodies(Function& function) {
  Vector<const Block*> found(function.arena());
  if (!function.has_body()) return found;
  const Constructs& nestings = constructs(function);
  for (const Block* block : function.blocks()) {
    if (nestings[block].loop && !nestings[block].in_any_continue) found.push_back(block);
  }
  return found;
}

}  // namespace

void avoid_unreachable_in_loops(Module& module, const Request& /*request*/) {
  for (Function* function : module.functions()) {
    for (const Block* block : blocks_in_loop_bodies(*function)) return_if_unreachable(*function, block);
  }
}

void avoid_unreachable_merges_in_loops(Module& module) {
  for (Function* function : module.functions()) {
    const Vector<const Block*> blocks = blocks_in_loop_bodies(*function);
    add_unreachable_targets(*function);
    for (const Block* block : blocks) {
      if (block->merge) return_if_unreachable(*function, block->merge);
    }
  }
}

}  // namespace hone
