// The passes. Each file under this folder opens with what its pass does, and why that is safe.
#pragma once

#include "ir/function.h"
#include "passes/transformation.h"

namespace hone {

class CallGraph;
class ModuleVariables;

// calls/ (the inliner has a header of its own)

/// Returns whether the function now has at most one return, which lies in no construct.
bool merge_returns(Function& function);
void remove_dead_functions(Module& module, const CallGraph& graph);
void simplify_signatures(Module& module);
void propagate_arguments(Module& module);
void merge_functions(Module& module);
/// Sets `Function::call_effect`, from that of the callees.
void find_call_effect(Function& function);

// variables/ (Private variables have a header of their own)
/// With `only_for_promotion`, leaves whole what promotion can take as it is. Each load or store of a member that it
/// makes comes out of `budget`.
void split_locals(Function& function, bool only_for_promotion, uint64_t& budget);
void promote_locals(Function& function, bool through_access_chains);
void convert_local_access_chains(Function& function);
void copy_propagate_arrays(Function& function);
void reduce_load_sizes(Function& function);
void remove_write_only_variables(Module& module, ModuleVariables& variables, Transformations permitted);
void split_array_variables(Module& module, ModuleVariables& variables);
void shrink_variables(Module& module, ModuleVariables& variables);
void share_large_constants(Module& module, ModuleVariables& variables);

// memory/

void optimize_accesses(Function& function, Transformations permitted);

// algebraic/ (the early rules are part of `simplify`)

void apply_late_rules(Function& function, bool fuse_multiply_add);

// values/

/// What is worth doing after a pass that cleans.
struct Progress {
  bool is_unsettled = false;     // another walk could find more
  bool may_free_locals = false;  // an index may have become constant, or an address plain
};

Progress simplify(Function& function, Transformations permitted);
Progress remove_dead_code(Function& function);
void remove_dead_components(Function& function, Transformations permitted);
void split_phis(Function& function);
void fold_known_values(Function& function);
void propagate_constants(Function& function);
void vectorize(Function& function);
void place_handles(Function& function);
void repair_indices(Function& function);
/// Without one, `repair_indices` has nothing to do.
bool has_negative_constant(const Module& module);

// control_flow/ (unrolling has a header of its own)

void merge_blocks(Function& function, Transformations permitted);
void propagate_conditions(Function& function);
void simplify_branches(Function& function, Transformations permitted);

// motion/

/// Returns whether it has left code without a use.
bool move_code(Function& function);

// lowering/

void demote_loop_phis(Function& function);
void leave_ssa(Function& function, bool for_every_value);
void lower_phis(Function& function);

// module/

enum class GlobalKind : uint8_t { DataType, Constant, Variable, LocalizedVariable, Debug, Other };

struct Preserve {
  bool bindings = false;
  bool interface_variables = false;
  bool spec_constants = false;
};

void remove_unused_globals(Module& module, EnumSet<GlobalKind> removable, Preserve preserve = {});
void mark_invariant(Module& module);
void strip_debug(Module& module);

}  // namespace hone
