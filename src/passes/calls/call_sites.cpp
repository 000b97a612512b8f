#include "passes/calls/call_sites.h"

#include "ir/effects.h"
#include "ir/types.h"

namespace hone {

CallSites::CallSites(Module& module, const CallGraph& graph)
    : module_(module),
      callees_(module.arena(), module.functions().back()->number() + 1),
      previous_call_(module),
      last_passed_by_(module) {
  // Callers first, so that what holds for a function's own parameters is known when it passes them on.
  for (const Function* function : reversed(graph.callees_first())) {
    callees_[function->number()].arguments_overlap |= graph[*function].is_open || graph[*function].is_recursive;
    scan(*function);
  }
  for (const Function* function : module.functions()) {
    if (!graph[*function].is_reachable) scan(*function);
  }
}

void CallSites::scan(const Function& caller) {
  if (!caller.may_call()) return;
  const auto role_of = [&](Value call) -> Callee& { return callees_[callee(module_, call).number()]; };
  for (const Block* block : caller.blocks()) {
    for (const Value value : caller.instructions(block)) {
      if (is_debug(module_.op(value))) continue;
      for (const Value operand : module_.operands(value)) {
        if (module_.op(operand) == Op::FunctionCall) role_of(operand).result_is_used = true;
      }
      if (module_.op(value) != Op::FunctionCall) continue;
      Callee& role = role_of(value);
      previous_call_.set(value, std::exchange(role.last_call, value));
      role.is_called_wrongly |= !call_fits(module_, value, callee(module_, value));
      role.arguments_overlap |= may_overlap(value, caller);
    }
  }
}

bool CallSites::may_overlap(Value call, const Function& caller) {
  uint32_t pointers = 0;
  uint32_t passed_on = 0;
  bool has_unknown_root = false;
  for (const Value argument : module_.operands(call).subspan(1)) {
    if (!is_pointer_to(module_, module_.type(argument), spv::StorageClass::Function)) continue;
    const Value root = root_pointer(module_, argument);
    if (last_passed_by_[root] == call) return true;
    last_passed_by_.set(root, call);
    ++pointers;
    if (module_.op(root) == Op::FunctionParameter) {
      ++passed_on;
    } else {
      has_unknown_root |= !is_variable(module_.op(root));
    }
  }
  return (pointers > 1 && has_unknown_root) || (passed_on > 1 && (*this)[caller].arguments_overlap);
}

}  // namespace hone
