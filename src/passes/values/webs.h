// Replaces instructions on whole composites by instructions on the members that are used.
#pragma once

#include "ir/function.h"
#include "ir/value_map.h"
#include "passes/transformation.h"

namespace hone {

class Demands;

/// The `nodes` are phis, inserts and operations that work by component, in block order. Those that feed each other
/// form a web. A web is taken apart if nothing else uses it but extracts, and if that pays. Returns whether any was.
///
/// With `demands`, the users that are not needed do not count.
bool take_webs_apart(Function& function, std::span<const Value> nodes, const Demands* demands,
                     Transformation transformation);

}  // namespace hone
