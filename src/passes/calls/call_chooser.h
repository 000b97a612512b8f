// Chooses the calls whose inlining makes the module smaller.
#pragma once

#include "passes/calls/call_sites.h"
#include "passes/transformation.h"

namespace hone {

class CallChooser {
 public:
  CallChooser(Module& module, const CallGraph& graph, Transformations permitted);

  /// The function must have been optimized, and none of its callers edited since this was made.
  void weigh(Function& function);
  bool has_chosen(Value call) const { return is_chosen_[call] != 0; }

 private:
  const CallGraph& graph_;
  CallSites sites_;
  bool folds_;
  bool removes_functions_;
  ValueMap<uint32_t> is_chosen_;
};

}  // namespace hone
