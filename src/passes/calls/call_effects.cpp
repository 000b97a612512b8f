// Finds out whether a call of a function has any effect, so that the passes that clean can treat it as one instruction.
//
//   a = f(x); b = f(x); f(y);    =>    a = f(x); b = a;
//
// A call does whatever its callee's instructions do, but for the accesses of the callee's own variables, which begin
// and end with it.
#include "analysis/call_graph.h"
#include "ir/types.h"
#include "passes/passes.h"

namespace hone {
namespace {

Effect effect_of_access(const Module& module, const Inst& access) {
  const Value root = root_pointer(module, module.resolve(access.id(0)));
  if (module.op(root) == Op::Variable && module.block(root)) return Effect::Pure;
  if (access.op == Op::Store) return Effect::Unknown;
  const bool is_fixed =
      module[root].has(Flag::ReadOnly) || is_pointer_to(module, module.type(root), spv::StorageClass::UniformConstant);
  const bool expects_writes =
      !access.literals().empty() && has_bit(access.literal(0), spv::MemoryAccess::NonPrivatePointer);
  return is_fixed && !expects_writes ? Effect::Pure : Effect::Observes;
}

Effect effect_on_caller(const Module& module, const Inst& inst) {
  if (inst.has(Flag::Volatile)) return Effect::Unknown;
  switch (inst.op) {
    case Op::Load:
    case Op::Store: return effect_of_access(module, inst);
    // Where pointers are numbers, the address of a variable can differ from call to call.
    case Op::Variable: return module.has(Feature::PhysicalPointers) ? Effect::Observes : Effect::Pure;
    case Op::Phi:
    case Op::Branch:
    case Op::BranchConditional:
    case Op::Switch:
    case Op::Return:
    case Op::ReturnValue:
    case Op::Unreachable: return Effect::Pure;
    default: return is_terminator(inst.op) ? Effect::Unknown : effect(module, inst);
  }
}

/// The loops that the removal of dead code keeps.
bool may_never_end(const Module& module, const Block* block) {
  if (module.has(Feature::Structured)) return block->is_loop() && !block->merge;
  return std::ranges::any_of(block->successors, [&](Edge edge) { return is_back_edge(block, edge.block); });
}

Effect effect_of_body(const Function& function) {
  static_assert(Effect::Pure < Effect::Derivative && Effect::Derivative < Effect::Observes);
  const Module& module = function.module();
  Effect strongest = Effect::Pure;
  for (const Block* block : function.blocks()) {
    if (may_never_end(module, block)) return Effect::Unknown;
    for (const Value value : function.instructions(block)) {
      const Effect kind = effect_on_caller(module, module[value]);
      if (kind == Effect::Unknown) return kind;
      if (kind != Effect::Debug) strongest = std::max(strongest, kind);
    }
  }
  return strongest;
}

}  // namespace

void find_call_effect(Function& function) {
  const bool was_unknown = function.call_effect == Effect::Unknown;
  function.call_effect = effect_of_body(function);
  if (was_unknown && function.call_effect != Effect::Unknown) note_fired(function.module(), Transformation::PureCalls);
}

}  // namespace hone
