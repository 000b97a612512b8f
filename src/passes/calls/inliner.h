// Replaces calls by the bodies of their callees.
//
// A callee with several call sites is optimized first, and then copied to each. A callee with one is left alone until
// its caller gets to it, and then moved there, so that a long chain of calls is walked once and not at every level.
// Where only what shrinks the module is inlined, a callee that would be copied is weighed after its own turn.
#pragma once

#include <optional>

#include "analysis/call_graph.h"
#include "ir/flow_editor.h"
#include "passes/calls/call_chooser.h"
#include "passes/calls/inlined_locations.h"
#include "passes/transformation.h"

namespace hone {

class Inliner {
 public:
  Inliner(Module& module, const CallGraph& graph, Transformations permitted);

  /// Has a function inlined whatever its hint, also where a pointer is passed with another type than it declares.
  void insist_on(const Function& function, const CallGraph::Node& node);

  /// Has a function inlined even if the module grows by that.
  void require(const Function& function) {
    if (plans_[function.number()] == Plan::Weigh) plans_[function.number()] = Plan::Copy;
  }

  /// For a function that has just been optimized: chooses which of its calls to inline, where that is still open.
  void weigh(Function& function) {
    if (plans_[function.number()] == Plan::Weigh) chooser_->weigh(function);
  }

  /// Whether the function is to be moved into its one caller, and need not be optimized by itself.
  bool will_move(const Function& function) const { return plans_[function.number()] == Plan::Move; }

  /// Each callee must either be one that will move, or have had its own turn.
  void inline_calls(Function& caller);

  /// For another tool's inliner: wraps the kills of every function that a continue construct can reach.
  void wrap_kills_in_continues(const CallGraph& graph);

  /// A function that was to move but had to stay, and so needs its own turn now. Null when there are no more.
  Function* take_stranded() { return stranded_.empty() ? nullptr : stranded_.pop_back(); }

  /// Whether some call stayed because the module would have grown too large or too deeply nested.
  bool reached_limit() const { return reached_limit_; }

 private:
  enum class Plan : uint8_t { Keep, Weigh, Copy, Move };

  /// A call, and what surrounds it in the function that it now stands in.
  struct Site {
    Value call;
    uint32_t depth;
    bool in_loop;
    bool in_continue;
  };

  /// The callee's code, once it is in the caller. A body of one block goes straight before the call, and has no ends.
  struct Body {
    Block* entry = nullptr;
    Block* exit = nullptr;  // none if it never returns
    Value result{};
  };

  Plan plan_for(const Function& function, const CallGraph::Node& node) const;
  void find_sites(Function& function, const Site& around);
  bool can_inline(const Site& site, Function& callee);
  bool fits_call(Value call, const Function& callee) const;
  bool give_one_return(Function& callee);
  bool wrap_kills(Function& callee);
  Value wrapper_of(Op kill);
  bool fits_limits(const Site& site, Function& callee);
  void fit_debug_budget(Function& callee);
  void expand(FlowEditor& editor, const Site& site, Function& callee);
  Body move_body(FlowEditor& editor, const Site& site, Function& callee);
  Body copy_body(FlowEditor& editor, const Site& site, const Function& callee);
  void hoist_variable(Value variable, const Site& site);

  Module& module_;
  Vector<Plan> plans_;        // by function number
  Vector<bool> is_insisted_;  // likewise
  Vector<Function*> kill_wrappers_;
  std::optional<CallChooser> chooser_;
  bool moves_;
  bool merges_returns_;
  bool wraps_kills_;
  bool resets_variables_;
  Transformation cause_;
  uint64_t budget_;  // how many more instructions may be copied
  uint64_t debug_budget_;
  bool reached_limit_ = false;
  Vector<Function*> stranded_;

  Function* caller_ = nullptr;
  bool calls_remain_ = false;
  Vector<Site> sites_;
  InlinedLocations locations_;
};

/// Inlines these functions as they stand, as far as the limits allow, and removes the functions that nothing calls.
/// A phi of images or pointers may come of that, and pointers of the wrong storage class.
void inline_insistently(Module& module, std::span<Function* const> functions);

}  // namespace hone
