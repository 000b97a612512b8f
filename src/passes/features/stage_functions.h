// The part of a module that belongs to one stage.
#pragma once

#include "analysis/call_graph.h"

namespace hone {

/// The functions that the entry points of one stage can run, each before those it calls.
inline Vector<Function*> functions_of_stage(Module& module, spv::ExecutionModel stage) {
  Vector<Function*> found(module.arena());
  if (module.functions().empty()) return found;
  Vector<bool> is_run(module.arena(), module.functions().back()->number() + 1);
  for (const Value value : module.preamble) {
    const Inst& inst = module[value];
    if (inst.op == Op::EntryPoint && inst.literal_as<spv::ExecutionModel>(0) == stage)
      is_run[module.function(inst.id(0))->number()] = true;
  }
  const CallGraph graph(module);
  const std::span<Function* const> order = graph.callees_first();
  for (Function* function : reversed(order)) {
    if (!is_run[function->number()] || !function->has_body()) continue;
    found.push_back(function);
    for_each_call(*function, [&](Value call) { is_run[callee(module, call).number()] = true; });
  }
  return found;
}

}  // namespace hone
