// Removes the functions that no entry point, export or function pointer reaches.
//
//   main() { f(); }  f() {}  g() { f(); }      =>      main() { f(); }  f() {}
#include "analysis/cache.h"
#include "analysis/call_graph.h"
#include "passes/passes.h"

namespace hone {

void remove_dead_functions(Module& module, const CallGraph& graph) {
  for (Function* function : reversed(module.functions())) {
    if (graph[*function].is_reachable) continue;
    drop_analyses(*function);
    module.erase_function(*function);
    note_fired(module, Transformation::DeadFunctions);
  }
}

}  // namespace hone
