#include "passes/passes.h"

namespace hone {

void leave_ssa(Function&, bool) {}

}  // namespace hone
