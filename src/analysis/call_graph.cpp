#include "analysis/call_graph.h"

#include "ir/decorations.h"

namespace hone {

CallGraph::CallGraph(Module& module) : module_(module), nodes_(module.arena()), order_(module.arena()) {
  const std::span<Function* const> functions = module.functions();
  if (functions.empty()) return;
  nodes_.resize(functions.back()->number() + 1);

  for (const Value value : module.preamble) {
    const Inst& inst = module[value];
    if (inst.ids().empty()) continue;
    if (const Function* const function = module.function(inst.id(0))) nodes_[function->number()].is_entry_point = true;
  }
  for (Function* function : functions) {
    Node& node = nodes_[function->number()];
    node.is_open =
        module[function->declaration()].has(Flag::Referenced) || is_exported(module, function->declaration());
    if ((node.is_open || node.is_entry_point) && !node.is_reachable) explore(*function);
  }
}

void CallGraph::explore(Function& root) {
  struct Task {
    Function* function;
    bool is_finish;
  };
  Vector<Task> stack(module_.arena(), 1, {&root, false});
  while (!stack.empty()) {
    const auto [function, is_finish] = stack.pop_back();
    Node& node = nodes_[function->number()];
    if (is_finish) {
      node.is_finished = true;
      order_.push_back(function);
    } else if (node.is_reachable) {
      node.is_recursive |= !node.is_finished;
    } else {
      node.is_reachable = true;
      stack.push_back({function, true});
      for_each_call(*function, [&](Value call) {
        Function& target = callee(module_, call);
        ++nodes_[target.number()].call_sites;
        stack.push_back({&target, false});
      });
    }
  }
}

}  // namespace hone
