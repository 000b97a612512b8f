// Has a function use a constant or a global variable itself, where every call passes that same one.
//
//   f(x, n) { return x * n; }  f(a, 2); f(b, 2);    =>    f(x, n) { return x * 2; }  f(a, 2); f(b, 2);
//
// Simplifying the signature then drops the parameter. An entry point that reaches the function reaches one of its
// calls, so it uses no variable that it did not use before. Callers go first, so that what they pass on is known.
#include "passes/calls/call_sites.h"
#include "passes/passes.h"

namespace hone {
namespace {

Value common_global(const Module& module, const CallSites& sites, const Function& function, size_t position) {
  if (module[function.parameters()[position]].flags.has_any({Flag::Decorated, Flag::Volatile})) return {};
  const Value first = module.operand(sites[function].last_call, position + 1);
  bool is_common = !module.block(first) && !module.function(first) && !module[first].has(Flag::Volatile);
  sites.for_each_call_of(function, [&](Value call) { is_common &= module.operand(call, position + 1) == first; });
  return is_common ? first : Value{};
}

/// In the debug instructions, or in all others. Returns whether there was anything to replace.
bool substitute_parameters(Function& function, const ValueMap<Value>& globals, bool in_debug) {
  const Module& module = function.module();
  const uint64_t epoch = function.epoch();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (is_debug(module.op(value)) != in_debug) continue;
      module.for_each_operand(module[value], [&](Value operand, uint32_t position) {
        if (globals[operand]) function.set_operand(value, position, globals[operand]);
      });
    }
  }
  return function.epoch() != epoch;
}

}  // namespace

void propagate_arguments(Module& module) {
  if (module.functions().size() < 2) return;
  const CallGraph graph(module);
  const CallSites sites(module, graph);
  ValueMap<Value> globals(module);
  for (Function* function : reversed(graph.callees_first())) {
    const CallGraph::Node& node = graph[*function];
    if (node.is_open || node.is_entry_point || !function->has_body() || sites[*function].is_called_wrongly) continue;
    bool has_any = false;
    for (size_t i = 0; i < function->parameters().size(); ++i) {
      const Value global = common_global(module, sites, *function, i);
      globals.set(function->parameters()[i], global);
      has_any |= bool(global);
    }
    // Debug information alone must not make a function count as changed.
    if (!has_any || !substitute_parameters(*function, globals, false)) continue;
    if (module.debug_import) substitute_parameters(*function, globals, true);
    note_fired(module, Transformation::PropagateArguments);
  }
}

}  // namespace hone
