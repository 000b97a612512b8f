// Builds the result of a rule in place of the instruction that matched.
//
// Rules know no signedness and no extended instruction sets. What SPIR-V demands about those is settled here, and all
// that can fail is found out before anything changes.
#pragma once

#include "passes/algebraic/calculator.h"

namespace hone::algebra {

/// Returns whether it did. If the instruction is rewritten in place, adds it to `built`, and then the new instructions
/// before it, the first of them last.
bool replace_match(Function& function, const RuleTable& table, const Match& match, Calculator& calculator,
                   Vector<Value>& built);

}  // namespace hone::algebra
