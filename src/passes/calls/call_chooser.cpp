// All calls of a function are chosen if their copies together add less than the function takes, since it then goes.
// Otherwise only those are whose own copy is smaller than the call.
#include "passes/calls/call_chooser.h"

#include "passes/calls/copy_sizes.h"

namespace hone {
namespace {

// A function is walked once for each call. One with more instructions and more calls than this stays without that.
constexpr uint32_t max_weighed = 48;
// So does one with that many calls and more operands than this, since a single instruction can have thousands.
constexpr uint64_t max_weighed_operands = 512;

}  // namespace

CallChooser::CallChooser(Module& module, const CallGraph& graph, Transformations permitted)
    : graph_(graph),
      sites_(module, graph),
      folds_(permitted.has(Transformation::Simplify)),
      removes_functions_(permitted.has_any({Transformation::DeadFunctions, Transformation::DeadCode})),
      is_chosen_(module) {}

void CallChooser::weigh(Function& function) {
  const CallGraph::Node& node = graph_[function];
  if (node.call_sites == 0 || std::min(node.call_sites, function.size()) > max_weighed) return;
  if (sites_[function].is_called_wrongly) return;

  CopySizes sizes(function, folds_);
  if (node.call_sites > max_weighed && sizes.operand_count() > max_weighed_operands) return;
  int64_t growth = 0;
  sites_.for_each_call_of(function, [&](Value call) {
    const CopySizes::Site site = sizes.at(call);
    const bool shrinks = site.copy <= site.call;
    is_chosen_.set(call, shrinks ? 1 : 0);
    if (!shrinks) growth += site.copy - site.shared - site.call;
  });
  const bool can_go = removes_functions_ && !node.is_open && !node.is_entry_point;
  if (can_go && growth <= sizes.whole_function())
    sites_.for_each_call_of(function, [&](Value call) { is_chosen_.set(call, 1); });
}

}  // namespace hone
