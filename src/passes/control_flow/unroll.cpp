#include "passes/passes.h"

namespace hone {

void unroll_loops(Function&, bool) {}

}  // namespace hone
