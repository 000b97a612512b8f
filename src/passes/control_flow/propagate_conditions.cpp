#include "passes/passes.h"

namespace hone {

void propagate_conditions(Function&) {}

}  // namespace hone
