// The parts of `simplify_branches`. Each edits with one `FlowEditor`, and leaves the function in order.
#pragma once

#include "ir/function.h"
#include "passes/transformation.h"

namespace hone {

void simplify_switches(Function& function);
void drop_branch_negations(Function& function);

/// Whether threading may leave a branch in place, for the ways into it that do not decide it.
enum class Threading : uint8_t { Whole, Partial };

void thread_branches(Function& function, Transformations permitted, Threading extent);
void convert_ifs(Function& function);
void combine_discards(Function& function);

}  // namespace hone
