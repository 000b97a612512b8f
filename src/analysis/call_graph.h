// Which functions matter, who calls them, and in what order to take them. A snapshot: inlining outdates it.
#pragma once

#include "ir/function.h"

namespace hone {

class CallGraph {
 public:
  struct Node {
    uint32_t call_sites = 0;  // in reachable functions
    bool is_reachable = false;
    bool is_finished = false;  // while the graph is built: all that it calls has been explored
    bool is_entry_point = false;
    bool is_open = false;       // it can be run by something other than a call in this module
    bool is_recursive = false;  // at least one function on each cycle is marked
  };

  explicit CallGraph(Module& module);

  const Node& operator[](const Function& function) const { return nodes_[function.number()]; }

  /// The reachable functions, each after those it calls.
  std::span<Function* const> callees_first() const { return order_; }

 private:
  void explore(Function& root);

  Module& module_;
  Vector<Node> nodes_;
  Vector<Function*> order_;
};

/// Visits each call in `function`, in order.
template <class Visit>
void for_each_call(const Function& function, Visit visit) {
  if (!function.may_call()) return;
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (function.module().op(value) == Op::FunctionCall) visit(value);
    }
  }
}

inline Function& callee(const Module& module, Value call) { return *module.function(module[call].id(0)); }

}  // namespace hone
