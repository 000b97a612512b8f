// The calls of each function, and what they have in common.
#pragma once

#include "analysis/call_graph.h"
#include "ir/value_map.h"

namespace hone {

class CallSites {
 public:
  struct Callee {
    Value last_call{};
    bool result_is_used = false;
    bool is_called_wrongly = false;  // with other types than it declares
    bool arguments_overlap = false;  // two of its pointers to locals may lead into the same variable
  };

  /// Unreachable functions count too: their calls must stay valid.
  CallSites(Module& module, const CallGraph& graph);

  const Callee& operator[](const Function& function) const { return callees_[function.number()]; }

  /// `visit` may erase the call.
  template <class Visit>
  void for_each_call_of(const Function& function, Visit visit) const {
    for (Value call = (*this)[function].last_call; call; call = previous_call_[call]) visit(call);
  }

 private:
  void scan(const Function& caller);
  bool may_overlap(Value call, const Function& caller);

  Module& module_;
  Vector<Callee> callees_;
  ValueMap<Value> previous_call_;
  ValueMap<Value> last_passed_by_;  // for each variable or parameter, the call that was last seen to pass it
};

/// Whether a call has the types that its callee declares.
inline bool call_fits(const Module& module, Value call, const Function& callee) {
  const auto same_type = [&](Value a, Value b) { return module.type(a) == module.type(b); };
  return same_type(call, callee.declaration()) &&
         std::ranges::equal(module.operands(call).subspan(1), callee.parameters(), same_type);
}

}  // namespace hone
