// Branches, and the blocks at which they meet.
#pragma once

#include "generator/program.h"

namespace hone::generator {

void declare_selection(Body& body, const Target& merge);
void declare_loop(Body& body, const Target& merge, Id continue_label);

void branch(Body& body, Target& target);
void branch_if(Body& body, const Value& test, Target& if_true, Target& if_false);

/// Begins a block that has predecessors. It may get phis, or variables that each predecessor stores to.
void enter(Body& body, Target& target);
/// The same, without the phis and variables.
void enter_plainly(Body& body, Target& target);
/// Begins a merge block or a continue target, which has to exist even if nothing branches to it.
void enter_declared(Body& body, Target& target, const Cursor& header);
/// The same for a merge block. One that nothing reaches may be just `OpUnreachable`, which leaves no block open.
void enter_merge(Body& body, Target& merge, const Cursor& header);

/// Ends the current block with a return.
void leave_function(Body& body);
/// Ends the current block, and with it a fragment's invocation.
void write_kill(Body& body);
/// Ends the current block with a break, a continue, a return or a kill, if any is allowed.
void take_exit(Body& body);
/// A statement: a conditional break or continue that has no merge of its own.
bool exit_conditionally(Body& body);

}  // namespace hone::generator
